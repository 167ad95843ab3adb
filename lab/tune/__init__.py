"""`make lab-tune`: an experiment on the combined host, and a race against other tunings."""
