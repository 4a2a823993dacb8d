"""Text with no knowledge of engram: Markdown, sentences, stems, word lists and decoding."""
