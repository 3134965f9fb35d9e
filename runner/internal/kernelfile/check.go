package kernelfile

import (
	"bytes"
	"fmt"
	"math"
)

// A tolerance says how far floats may differ. Integers must be equal.
type tolerance struct{ relative, absolute float64 }

func (t tolerance) allows(got, want float64) bool {
	if math.IsNaN(got) || math.IsNaN(want) || math.IsInf(got, 0) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= max(t.absolute, t.relative*math.Abs(want))
}

// compare names the first element that differs. Source is the variant or file that gave want.
func (t tolerance) compare(b *buffer, got, want []byte, source string) error {
	if len(got) != len(want) {
		return fmt.Errorf("wrong result: buffer %s has %d elements, but %d in %s", b.name, b.count, len(want)/b.bytes, source)
	}
	if bytes.Equal(got, want) {
		return nil
	}
	first, differing := 0, 0
	for i := b.count - 1; i >= 0; i-- {
		if x, y := b.get(got, i), b.get(want, i); x != y && (!b.float || !t.allows(b.toFloat(x), b.toFloat(y))) {
			first, differing = i, differing+1
		}
	}
	if differing == 0 {
		return nil
	}
	limit := ""
	if b.float {
		limit = fmt.Sprintf(" by more than the tolerance, %g", t.relative)
	}
	return fmt.Errorf("wrong result: buffer %s has %s at index %d, but %s has %s; %d of %d elements differ%s",
		b.name, b.format(b.get(got, first)), first, source, b.format(b.get(want, first)), differing, b.count, limit)
}
