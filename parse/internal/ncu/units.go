package ncu

import (
	"regexp"
	"strings"

	"github.com/pulsereport/pulsereport/model"
)

const hertz model.Unit = "Hz"

var (
	prefixes = map[string]float64{"": 1, "K": 1e3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
	times    = map[string]float64{
		"ns": 1, "nsecond": 1, "us": 1e3, "µs": 1e3, "usecond": 1e3, "ms": 1e6, "msecond": 1e6, "s": 1e9, "second": 1e9,
	}
	prefixed = regexp.MustCompile(`^([KkMGTP]?)(byte|[hH]z)$`)
)

// baseUnit gives the unit that a value is stored in, and the factor to it. A unit that is not known stays as it is.
func baseUnit(written string) (model.Unit, float64) {
	above, below, isRate := strings.Cut(written, "/")
	factor := 1.0
	if match := prefixed.FindStringSubmatch(above); match != nil {
		if factor, above = prefixes[match[1]], string(model.Bytes); match[2] != "byte" {
			above = string(hertz)
		}
	} else if ns, isTime := times[above]; isTime {
		factor, above = ns, string(model.Nanoseconds)
	}
	if ns, overTime := times[below]; overTime {
		if factor, below = factor*1e9/ns, "s"; above == "cycle" {
			return hertz, factor
		}
	}
	if isRate {
		above += "/" + below
	}
	return model.Unit(above), factor
}

var notAmount = regexp.MustCompile(`\.(?:avg|ratio|pct|peak|per_)|^launch__|^avg|^average|per |size|limit|^#|theoretical`)

// isAmount takes a name in lower case.
func isAmount(name string, unit model.Unit) bool {
	return unit != "%" && unit != hertz && !strings.Contains(string(unit), "/") && !notAmount.MatchString(name)
}
