"""From a job to a memory image: compile, link, read the ELF and its listing, find the markers."""
