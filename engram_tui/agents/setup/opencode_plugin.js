import { execFile } from "node:child_process"

// Resolves to what the hook printed. A hook that fails prints nothing, and OpenCode carries on.
function hook(event, request) {
  const [program, ...args] = commands[event]
  return new Promise((resolve) => {
    const options = { timeout: 10000, windowsHide: true }
    const child = execFile(program, args, options, (error, output) => resolve(error ? "" : output.trim()))
    child.stdin?.on("error", () => {}).end(JSON.stringify(request))
  })
}

export const Engram = async ({ directory }) => {
  const briefs = new Map() // by session, so that the system prompt stays the same and is cached
  const warnings = new Map() // by session, about its latest prompt
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      warnings.set(sessionID, hook("prompt", { session_id: sessionID, cwd: directory, prompt }))
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("session-start", { cwd: directory }))
      system.push(...(await Promise.all([briefs.get(sessionID), warnings.get(sessionID)])).filter(Boolean))
    },
    // OpenCode has no event for a session's end.
    event: async ({ event }) => {
      if (event.type === "session.idle") await hook("session-end", { cwd: directory })
    },
  }
}
