package bench

import (
	"fmt"
	"testing"
)

func TestUnitsBecomeBaseUnitsOrStayAsWritten(t *testing.T) {
	for written, want := range map[string]string{
		"ms/op": "1.2e+08 ns lower", "min/op": "7.2e+12 ns lower", "KiB": "122880 bytes lower",
		"allocs/op": "120 count lower",
		"ops/min":   "2 ops/s higher", "ops/us": "1.2e+08 ops/s higher", "GB/s": "1.2e+11 bytes/s higher",
		"tokens/s":  "120 tokens/s higher",
		"cycles/op": "120 cycles/op lower, unknown", "p99": "120 p99 unknown, unknown", "MS": "120 MS unknown, unknown",
		"text": "120 (text) unknown, unknown",
	} {
		unit := UnitOf(written)
		got := fmt.Sprint(unit.convert(120), " ", unit.Base, " ", unit.Better)
		if unit.unknown {
			got += ", unknown"
		}
		if got != want {
			t.Errorf("120 %s is %s, want %s", written, got, want)
		}
	}
}
