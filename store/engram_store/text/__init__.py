"""Text with no knowledge of engram: Markdown, sentences, stems and word lists."""
