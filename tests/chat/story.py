"""A made-up history, dated back from today, and model-labelled questions on it."""

from datetime import date, timedelta

from tests.support.transcripts import Transcript

TODAY = date.today()
YESTERDAY = TODAY - timedelta(1)
LAST_MONDAY = TODAY - timedelta(TODAY.weekday() + 7)
NO_CONFIG = "Error: pg_config executable not found."


def months_ago(count, day):
    year, month = divmod(TODAY.year * 12 + TODAY.month - 1 - count, 12)
    return date(year, month + 1, day)


def task_list(**by_status):
    tasks = [(text, status) for status, texts in by_status.items() for text in texts]
    return {"todos": [{"content": text, "status": status, "activeForm": text} for text, status in tasks]}


def write_story(folder):
    sessions = []

    def session(day, prompt, cwd="/work/clinic"):
        sessions.append(Transcript(folder, cwd, day.isoformat()).prompt(prompt))
        return sessions[-1]

    cache = session(months_ago(5, 2), "Cache the free appointment slots").edit("app/slots.py")
    cache.reply("I added `SlotCache`, which keeps free slots in process memory for five minutes.")
    cache.commit("Cache free slots", "a1b2c3d").reply("Committed.")
    reminders = session(months_ago(5, 9), "Send SMS reminders through Twilio").edit("app/reminders.py")
    reminders.reply("Reminders go out through Twilio a day ahead. A failed send gets 4 retries.")
    reminders.commit("Send SMS reminders", "b2c3d4e").reply("Committed.")
    build = session(months_ago(5, 14), "The Docker build is failing")
    build.command("pip install psycopg2", f"Exit code 1\n{NO_CONFIG}", failed=True)
    build.command("apt-get install -y libpq-dev", "Setting up libpq-dev")
    build.command("pip install psycopg2", "Successfully installed psycopg2").reply("The image builds.")
    dump = session(months_ago(5, 20), "Back up the patient database")
    dump.command("pg_dump -Fc clinic > clinic.dump").reply("The backup is 48 MB.")
    tasks = ["Encrypt the backup with age", "Add a waiting list page"]
    dump.tool("TodoWrite", task_list(pending=tasks)).reply("Two tasks are noted.")
    redis = session(months_ago(3, 5), "Two workers show different free slots").edit("app/slots.py")
    redis.reply("`SlotCache` now lives in Redis, because each worker had its own stale copy.")
    redis.commit("Move the slot cache to Redis", "c3d4e5f").reply("Committed.")
    waiting = session(months_ago(3, 12), "Add a waiting list page").edit("web/waiting.html")
    waiting.reply("Done: the waiting list page is live.")
    mailer = session(months_ago(3, 18), "Which mail service should we take?").edit("app/mail.py")
    mailer.prompt("Let's use Postmark instead of SendGrid because SendGrid's shared IPs land in spam.")
    mailer.reply("Mail goes through Postmark. Twilio still sends the texts.")
    tiles = session(months_ago(3, 22), "Draw the hiking map with Leaflet", "/work/trails").edit("map.js")
    tiles.tool("TodoWrite", task_list(pending=["Compress the GPX tracks"])).reply("The map shows all trails.")
    expiry = session(LAST_MONDAY, "Booked slots still look free").edit("app/slots.py")
    expiry.reply("`SlotCache` is invalidated on every booking, and its five-minute expiry is gone.")
    expiry.command(
        'gh pr create --title "Invalidate the slot cache"', "https://github.com/acme/clinic/pull/31"
    ).reply("The pull request is open.")
    calendar = session(YESTERDAY, "Export appointments as iCal").edit("app/ical.py")
    calendar.reply("Each doctor has an iCal feed.\n\nStill to do:\n- Handle cancelled visits in the feed")
    for each in sessions:
        each.save()


SPRING, SUMMER = f"{months_ago(5, 1):%B}", f"{months_ago(3, 1):%B}"
STAGES = f"{months_ago(5, 2)}.*{months_ago(3, 5)}.*{LAST_MONDAY}"

# A question, the patterns that its answer matches, and those that it does not. None: it never came up.
QUESTIONS = [
    (f"catch me up on {SPRING}", ["slots", "reminders", "docker", "back ?up"], ["redis", "ical"]),
    ("standup", ["ical"], ["redis"]),
    ("waht did we get done last week", ["booked slots"], ["twilio", "redis"]),
    ("anything left to do on trails?", ["gpx"], ["encrypt"]),
    ("remind me where we left off", ["ical"], ["twilio"]),
    ("give me the history of SlotCache", [STAGES, "memory.*redis.*invalidated"], ["twilio"]),
    ("how often did Twilio come up?", [r"\b2 sessions"], []),
    ("first time we used Redis?", [str(months_ago(3, 5))], []),
    ("when was app/slots.py last modified", [str(LAST_MONDAY)], []),
    ("what got rid of the pg_config error?", ["libpq-dev"], []),
    ("command for backing up the database", ["pg_dump -Fc"], []),
    (f"list my commits from {SPRING}", ["a1b2c3d", "b2c3d4e"], ["c3d4e5f"]),
    ("most edited files", ["app/slots.py"], []),
    ("how many retries does a failed send get?", ["4 retries"], [r"\d sessions?"]),
    ("timeline of the Elasticsearch cluster", None, None),
    (f"what kept me busy during {SUMMER}?", ["workers", "waiting list", "map"], ["docker", "ical"]),
    (f"summarise {months_ago(5, 14):%-d %B} for me", ["docker"], ["reminders"]),
    ("any loose ends in clinic?", ["encrypt", "cancelled"], ["gpx", "waiting list"]),
    ("what was I in the middle of?", ["ical"], ["twilio"]),
    ("how has SlotCache changed over time?", [STAGES], ["twilio"]),
    ("number of sessions in trails", [r"\b1 session"], []),
    ("how long ago did I last work on the hiking map?", [str(months_ago(3, 22))], []),
    ("when was Postmark introduced?", [str(months_ago(3, 18))], []),
    ("pg_config executable not found - have I seen this before?", ["libpq-dev"], []),
    ("which PRs did I open?", ["pull/31|#31"], []),
    ("where did PR 31 come from?", ["pull/31.* comes from"], ["1 pull request"]),
    ("where does most of the churn in clinic go?", ["app/slots.py"], []),
    ("how many tokens did I burn last week?", ["tokens"], ["twilio"]),
    ("why Postmark?", [r"\A.{0,200}spam"], []),
    ("how many times did we discuss Kafka?", None, None),
]
