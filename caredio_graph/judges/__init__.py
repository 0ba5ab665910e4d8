"""The panel, the classifiers and the gate, and the run that they and the graphs work in."""
