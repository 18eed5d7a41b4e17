"""Work in progress: sessions' canvases, handoffs, progress, runs and votes."""
