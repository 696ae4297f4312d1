"""Charts, for notebooks, image files and the page. Importing any of them loads Matplotlib."""
