server:
  name: mover
  lint:
    # It is always served with --compat gemini.
    const-value: off
