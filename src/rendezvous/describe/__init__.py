"""A point into words, for a person. `training/synth` uses the same relations and templates to train on."""
