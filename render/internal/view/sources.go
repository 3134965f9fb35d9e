package view

import (
	"slices"

	"github.com/pulsereport/pulsereport/model/profile"
)

// FromTornado reports whether any shown revision is of a TornadoVM program. Only then do Graal, Java arrays
// and bytecodes mean anything to the reader.
func (r *Report) FromTornado() bool {
	return len(r.WithBytecodes(r.Shown)) > 0 || slices.ContainsFunc(r.Shown, func(revision *profile.Revision) bool {
		return slices.Contains(revision.Sources, "TornadoVM") || len(revision.Backends) > 0 || revision.StoredMemory() != nil
	})
}
