"""Small loops that show what instructions cost on a core, and the table of costs that their times give."""
