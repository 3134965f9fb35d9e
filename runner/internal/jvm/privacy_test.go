package jvm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEchoesAreHiddenWhereverTheyStand(t *testing.T) {
	const lead, hidden = "Picked up JAVA_TOOL_OPTIONS: ", "Picked up JAVA_TOOL_OPTIONS: (not recorded)"
	const one, several = "-Dpassword=secret", "-Dpassword=secret\r\n\n  -Dtoken=secret\n"
	for _, c := range []struct{ value, printed, want string }{
		{"", lead + one + "\nkept\n", hidden + " kept"},
		{several, lead + several + "\nkept\n" + lead + several, hidden + " kept " + hidden},
		{"\n" + one, lead + "\n" + one + "\nkept", lead + "kept"},
		{several, "10:00 " + lead + one + "\n10:00   -Dtoken=secret\nkept", "10:00 " + hidden + " kept"},
		{one, `{"log": "` + lead + one + `", "ns": 5}`, `{"log": "` + hidden + ` ", "ns": 5}`},
	} {
		path := filepath.Join(t.TempDir(), "stderr.log")
		if err := os.WriteFile(path, []byte(c.printed), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := HideEchoes(path, []string{"HOME=/", Variable + "=" + c.value}); err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(path)
		if err != nil || strings.Join(strings.Fields(string(got)), " ") != c.want {
			t.Errorf("%q became %q (%v)", c.printed, got, err)
		}
	}
}
