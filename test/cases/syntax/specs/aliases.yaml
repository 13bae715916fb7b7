schemas:
  A: *missing
  B: &self
    items: *self
  # Nothing is said of this name, since a file that cannot be read may define it.
  C: DefinedElsewhere
