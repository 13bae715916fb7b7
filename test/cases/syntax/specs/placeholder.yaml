tools:
  a:
    http:
      url: {config.base}/bins
