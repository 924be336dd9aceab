# The committed figures, and the tables and pages made from them.
