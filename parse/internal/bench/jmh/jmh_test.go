package jmh

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/parse/internal/bench/benchtest"
)

var ofJSON, ofCSV = benchtest.Text(IsJSON, ReadJSON), benchtest.Table(FindCSV, ReadCSV)

func TestJSONHasARunForEachFork(t *testing.T) {
	const sort, hash = `
		org.example.Sort.quick size=1000 | Sort.quick | size=1000 mode=thrpt threads=1
		- score in "ops/s", higher: 5000[4900 5100] 5500[5400 5600]
		- gc.alloc.rate.norm in "bytes", lower: 4016[4016 4016] 4016[4016 4016]
		- gc.count in "count", lower: 7[3 4] 9[4 5]`, `
		org.example.Hash.lookup | Hash.lookup | mode=sample threads=4
		- score in "ns", lower: 2000[2000] 3000[2000 4000]`
	sample := benchtest.Sample(t, "jmh.json")
	ofJSON.Run(t, []benchtest.Case{
		{Name: "whole", Input: sample, Want: sort + hash},
		{Name: "in a console", Input: "[INFO] Building\n" + sample + "Done in 3 s\n", Want: sort + hash},
		{Name: "cut", Input: sample[:len(sample)-60], Want: sort + "\ndamaged-record at 31"},
		{Name: "broken record", Input: benchtest.Sample(t, "jmh.json", `"forks" : 2,`, `"forks" 2,`),
			Want: hash + "\ndamaged-record at 7"},
		{Name: "unknown unit", Input: benchtest.Sample(t, "jmh.json", "us/op", "ticks"), Want: sort + `
			org.example.Hash.lookup | Hash.lookup | mode=sample threads=4
			- score in "ticks", lower: 2[2] 3[2 4]
			unknown-unit at 23`},
	})
}

func TestCSVHasScoresWithTheirDeviations(t *testing.T) {
	// With five samples, the 99.9% interval reaches 3.85 standard deviations to either side.
	const first, second, rest = `
		org.example.Sort.quick size=100 | Sort.quick | size=100 mode=thrpt threads=1
		- score in "ops/s", higher: 5120.5±10
		- gc.alloc.rate.norm in "bytes", lower: 416±0`, `
		org.example.Sort.quick size=900 | Sort.quick | size=900 mode=thrpt threads=1
		- score in "ops/s", higher: 410.25±1`, `
		org.example.Hash.lookup | Hash.lookup | mode=avgt threads=4
		- score in "ns", lower: 2500`
	sample := benchtest.Sample(t, "jmh.csv")
	spreadsheet := regexp.MustCompile(`(\d)\.(\d)`).ReplaceAllString(strings.ReplaceAll(sample, ",", ";"), "$1,$2")
	ofCSV.Run(t, []benchtest.Case{
		{Name: "whole", Input: sample, Want: first + second + rest},
		{Name: "semicolons, decimal commas and a title", Input: "Nightly results\n\n" + spreadsheet,
			Want: first + second + rest},
		{Name: "a row of sums", Input: sample + "Total,,7,16,5949.25,42.4,,1100\n",
			Want: first + second + rest + "\ndamaged-record at 6"},
		{Name: "damaged row", Input: benchtest.Sample(t, "jmh.csv", "410.250000", "4l0"),
			Want: first + rest + "\ndamaged-record at 4"},
		{Name: "no score", Input: benchtest.Sample(t, "jmh.csv", "5120.500000", "NaN"),
			Want: second + rest + "\ndamaged-record at 2\ndamaged-record at 3"},
	})
}

func FuzzJSON(f *testing.F) { ofJSON.Fuzz(f, benchtest.Sample(f, "jmh.json")) }

func FuzzCSV(f *testing.F) { ofCSV.Fuzz(f, benchtest.Sample(f, "jmh.csv")) }
