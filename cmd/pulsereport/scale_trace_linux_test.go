package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// writeLongTrace repeats the steps of a real PyTorch trace with stacks, each time later and with new ids.
func writeLongTrace(b *testing.B, path string, size int) {
	packed, err := gzip.NewReader(strings.NewReader(readText(b, fixture("training/stacks/base.json.gz"))))
	if err != nil {
		b.Fatal(err)
	}
	content, _ := io.ReadAll(packed)
	var trace struct{ TraceEvents []json.RawMessage }
	if err := json.Unmarshal(content, &trace); err != nil {
		b.Fatal(err)
	}
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	counter := regexp.MustCompile(`("ts": |"correlation": |"id": |ProfilerStep#)(\d+)`)
	strides := map[string]int{`"ts": `: 80_000, `"correlation": `: 10_000, `"id": `: 10_000, "ProfilerStep#": 4}
	_, _ = out.WriteString(`{"schemaVersion": 1, "traceEvents": [`)
	for round, written := 0, 0; written < size; round++ {
		for _, event := range trace.TraceEvents {
			n, _ := out.WriteString(counter.ReplaceAllStringFunc(string(event), func(match string) string {
				key := strings.TrimRight(match, "0123456789")
				number, _ := strconv.Atoi(match[len(key):])
				return fmt.Sprint(key, number+round*strides[key])
			}) + ",\n")
			written += n
		}
	}
	_, _ = out.WriteString("{}]}")
	if err := out.Flush(); err != nil || file.Close() != nil {
		b.Fatal(err)
	}
}

// decodeEventsIntoMaps is the baseline: the CPU time that encoding/json takes over the events, one at a time.
func decodeEventsIntoMaps(b *testing.B, path string) time.Duration {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	before, decoder := ownCPU(b), json.NewDecoder(bufio.NewReaderSize(file, 1<<20))
	for token := json.Token(nil); token != json.Delim('[') && err == nil; {
		token, err = decoder.Token()
	}
	for err == nil && decoder.More() {
		var event map[string]any
		err = decoder.Decode(&event)
	}
	if err != nil {
		b.Fatal(err)
	}
	return ownCPU(b) - before
}

// BenchmarkLargeTrace builds every output from 250 MB, and reports the median of each figure over its rounds.
func BenchmarkLargeTrace(b *testing.B) {
	dir := b.TempDir()
	binary, trace, out := buildBinary(b, dir), filepath.Join(dir, "trace.json"), filepath.Join(dir, "report")
	writeLongTrace(b, trace, 250e6)
	figures := map[string][]float64{}
	note := func(name string, value float64) { figures[name] = append(figures[name], value) }
	for b.Loop() {
		baseline := decodeEventsIntoMaps(b, trace)
		cpu, mebibytes := measureBuild(b, binary, "-in", trace, "-out", out)
		note("baseline-s", baseline.Seconds())
		note("all/baseline", cpu.Seconds()/baseline.Seconds())
		note("MiB", mebibytes)
		note("html-MB", float64(len(readText(b, filepath.Join(out, "report.html"))))/1e6)
	}
	reportMedians(b, figures)
}

func reportMedians(b *testing.B, figures map[string][]float64) {
	b.ReportMetric(0, "ns/op")
	for name, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], name)
	}
}
