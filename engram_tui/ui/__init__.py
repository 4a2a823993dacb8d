"""What all screens share: keys, themes, messages, the editor and the clipboard."""
