tools:
	c: {}
