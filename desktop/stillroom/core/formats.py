"""Which files are documents. The window needs to know that before any reader has loaded."""

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
MAIL = ".eml"
DOCUMENTS = (".pdf", ".docx", ".pptx", ".odt", ".html", ".htm", ".md", ".markdown", MAIL, *PICTURES)
OLD_OFFICE = {".doc": ".docx", ".ppt": ".pptx", ".rtf": ".docx"}
