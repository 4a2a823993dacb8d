"""What people and agents touch: the app, the commands, the chat, hooks and the wiki."""
