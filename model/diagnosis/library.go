package diagnosis

// IsOwnFunction reports whether a trace's function is in the user's own code, and not in Python or a framework.
func IsOwnFunction(written string) bool {
	name, _ := ownFunction(written)
	return name != ""
}
