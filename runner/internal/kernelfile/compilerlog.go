package kernelfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	lineMark = regexp.MustCompile(`^#line (\d+) (".*")\s*$`)
	// driverPlace is what drivers that ignore the marks call a line of the joined text.
	driverPlace = regexp.MustCompile(`(<kernel>|<program source>|program_source|<source>):(\d+)`)
)

// inUsersFiles gives a compiler's log with the files and lines that the marks in the source name.
func inUsersFiles(log, source string) string {
	places, file, number := []string{""}, "", 1
	for line := range strings.Lines(source) {
		places, number = append(places, fmt.Sprint(file, ":", number)), number+1
		if mark := lineMark.FindStringSubmatch(line); mark != nil {
			number, _ = strconv.Atoi(mark[1])
			file, _ = strconv.Unquote(mark[2])
		}
	}
	return driverPlace.ReplaceAllStringFunc(log, func(place string) string {
		if line, _ := strconv.Atoi(driverPlace.FindStringSubmatch(place)[2]); line > 0 && line < len(places) {
			return places[line]
		}
		return place
	})
}
