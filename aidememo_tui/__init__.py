"""What a person sees and types: the workbench and the command line."""
