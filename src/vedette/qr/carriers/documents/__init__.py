"""PDFs and office documents."""
