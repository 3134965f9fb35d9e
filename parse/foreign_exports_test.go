package parse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
)

const (
	kernelSummary = "Time (%),Total Time (ns),Instances,Avg (ns),Name\n100,6000,2,3000,gemm\n"
	copySummary   = "Time (%),Total Time (ns),Count,Avg (ns),Operation\n90,900,1,900,[CUDA memcpy Host-to-Device]\n10,100,1,100,[CUDA memset]\n"
	callSummary   = "Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n100,9,1,9,cudaFree\n"
	kernelTrace   = "Start (ns),Duration (ns),Strm,Name\n10,3000,7,gemm\n"
)

func TestSeveralReportsOfNsightSystems(t *testing.T) {
	runForeignCases(t, []foreignCase{
		{name: "traces/cases/nsys-api-and-gpu.csv", want: "saxpy: 10 in 1000000\ncopy_in_ns: 10 in 1000000"},
		{name: "traces/cases/nsys-all-reports.csv", want: "gemm: 2 in 6000\ncopy_in_ns: 1 in 2000"},
		{name: "traces/nsys-console.txt", want: "void columns<int, 4>(): 3 in 7800\nrows: 3 in 4200\ncopy_in_ns: 1 in 2000"},
		{name: "far down", input: callSummary + strings.Repeat("0,9,1,9,cuInit\n", 100) + kernelSummary,
			want: "gemm: 2 in 6000"},
		{name: "a trace wins", input: kernelSummary + kernelTrace + copySummary,
			want: "step at 10: total_ns=3000 gemm=3000", warnings: "no-steps"},
		{name: "summed twice", input: kernelSummary + "Processing [a]\n" + kernelSummary, want: "gemm: 2 in 6000",
			warnings: "several-tables"},
		{name: "an unknown report follows", input: kernelSummary + "Processing [a]\nVirtual Address,Faults\n10,2\n",
			want: "gemm: 2 in 6000"},
		{name: "boxes and cut names",
			input: "+---+\n| Time (%) | Total Time (ns) | Instances | Avg (ns) | Name |\n+---+\n|  100,0 | 6.000 | 2 | 3.000,0 | a|b<c… |\n+---+\n",
			want:  "a|b<c…: 2 in 6000", warnings: "shortened-names"},
		{name: "an aligned trace with empty cells", input: "" +
			" Start (ns)  Duration (ns)  GrdX  Bytes (B)  Strm  Name\n" +
			" ----------  -------------  ----  ---------  ----  ----\n" +
			"         10             20               64     7  [CUDA memcpy Host-to-Device]\n" +
			"         40             30     8                7  gemm\n",
			want: "step at 10: total_ns=60 gemm=30 copy_in_ns=20 copy_in_bytes=64", warnings: "no-steps"},
	})
}

func TestRocprofsJSONAndItsOwnKernels(t *testing.T) {
	runForeignCases(t, []foreignCase{
		{name: "traces/rocprof-v3.json",
			want: "step at 1000: total_ns=8000 rows(float*)=1500 copy_in_ns=400 copy_in_bytes=4096 fill_ns=100"},
		{name: "traces/cases/rocprof-copy-kernels.csv",
			want: "step at 0: total_ns=78744 saxpy(float*)=18744 device_copy_ns=48744 fill_ns=8744", warnings: "no-steps"},
		{name: "nothing traced", input: `{"rocprofiler-sdk-tool":[{"buffer_records":{"kernel_dispatch":[]}}]}`,
			refusal: "--kernel-trace"},
	})
	clean := foreignSample(t, "traces/rocprof-v3.json")
	run, err := loadText(strings.Replace(clean, `"end_timestamp": 5100,`, `"end_timestamp": 51x,`, 1), Options{})
	if err != nil || !slices.ContainsFunc(run.Warnings, model.Warning.Damage) || run.Tasks[0].Device != "Acme G7" {
		t.Fatalf("a damaged record gives %v and %+v", err, run)
	}
	// The lists after the damage keep their kinds.
	if got := measurements(run); !strings.HasSuffix(got[0],
		"total_ns=8000 rows(float*)=1500 copy_in_ns=400 copy_in_bytes=4096") {
		t.Errorf("what is left is %q", got)
	}
}

func loadFolder(t *testing.T, files map[string]string) ([]*model.Run, error) {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	revisions, err := Load([]string{dir}, Options{})
	if err != nil {
		return nil, err
	}
	return revisions[0].Runs, nil
}

func TestFilesThatAreOneRun(t *testing.T) {
	const both = "gemm: 2 in 6000 + copy_in_ns: 1 in 900 + fill_ns: 1 in 100"
	pause := func(at, id, ms string) string {
		return "[" + at + "][gc] GC(" + id + ") Pause Remark " + ms + ".000ms\n"
	}
	const start, wall = "[0.1s][gc] Using G1\n", "2026-01-05T10:00:0"
	for name, c := range map[string]struct {
		files          map[string]string
		want, warnings string
	}{
		"the tables of nsys stats": {map[string]string{
			"a_cuda_gpu_kern_sum.csv": kernelSummary, "a_cuda_gpu_mem_time_sum.csv": copySummary,
			"a_cuda_api_sum.csv": callSummary, "a_nvtx_sum.csv": "", "a_um_total_sum.csv": "Faults,Bytes\nmany,few\n",
		}, both, "unused-table unused-table unused-table"},
		"renamed": {map[string]string{"kernels.csv": kernelSummary, "copies.csv": copySummary,
			"calls.csv": callSummary}, both, "unused-table"},
		"two processes": {map[string]string{
			"x_cuda_a_cuda_gpu_kern_sum.csv": kernelSummary, "x_cuda_b_cuda_gpu_kern_sum.csv": kernelSummary,
			"x_cuda_b_cuda_gpu_mem_time_sum.csv": copySummary,
		}, "gemm: 2 in 6000 | " + both, ""},
		"trace and summary": {map[string]string{
			"a_cuda_gpu_kern_sum.csv": kernelSummary, "a_cuda_gpu_trace.csv": kernelTrace,
		},
			"step at 10: total_ns=3000 gemm=3000", "no-steps unused-table"},
		"rocprofv3": {map[string]string{
			"7_kernel_trace.csv": "Dispatch_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,1,k,10,15\n",
			"7_kernel_stats.csv": "Name,Calls,TotalDurationNs\nk,1,5\n", "7_agent_info.csv": "Node_Id,Agent_Type\n0,CPU\n",
		}, "step at 10: total_ns=5 k=5", "no-steps unused-table unused-table"},
		"rocprofv3's copies": {map[string]string{
			"7_kernel_trace.csv": "Dispatch_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,Agent 2,k,9000000000020,9000000000025\n",
			"7_memory_copy_trace.csv": "Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp\n" +
				"MEMORY_COPY_HOST_TO_DEVICE,Agent 0,Agent 2,9000000000010,9000000000013\n" +
				"MEMORY_COPY_DEVICE_TO_HOST,Agent 2,Agent 0,9000000000030,9000000000032\n",
		}, "step at 0: total_ns=22 k=5 copy_in_ns=3 copy_out_ns=2", "no-steps"},
		"rotated, with numbers that went round": {map[string]string{
			"gc.log": pause("4s", "3", "4"), "gc.log.0": pause("3s", "2", "3"), "gc.log.1": pause("2s", "1", "2"),
		},
			"[2000000 3000000 4000000] at [1998000000 2997000000 3996000000]", "rotated-log"},
		"rotated, by the wall clock": {map[string]string{
			"gc.log":   pause(wall+"4.000+0000", "1", "4"),
			"gc.log.0": "[" + wall + "0.000+0000][gc] Using G1\n" + pause(wall+"1.000+0000", "0", "2"),
		}, "[2000000 4000000] at [-3002000000 -4000000]", ""},
		"left by an earlier JVM": {map[string]string{
			"gc.log": start + pause("4s", "0", "4"), "gc.log.0": start + pause("2s", "0", "2"),
		},
			"[4000000] at [3996000000]", "appended-processes"},
	} {
		runs, err := loadFolder(t, c.files)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var held, kinds []string
		for _, run := range runs {
			lines, _, _ := strings.Cut(strings.Join(measurements(run), " + "), ` ["Pause`)
			held = append(held, strings.TrimPrefix(lines, "jvm gc.pause event ns: "))
			for _, warning := range run.Warnings {
				kinds = append(kinds, warning.Kind)
			}
		}
		if got := strings.Join(held, " | "); got != c.want || strings.Join(kinds, " ") != c.warnings {
			t.Errorf("%s: got %s with %v, want %s with %q", name, got, kinds, c.want, c.warnings)
		}
	}
}

func TestCountersAndCopiesJoinTheTraceOfTheirProcess(t *testing.T) {
	runs, err := loadFolder(t, map[string]string{
		"7_kernel_trace.csv": "Dispatch_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,Agent 2,k,20,25\n",
		"7_memory_copy_trace.csv": "Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp\n" +
			"MEMORY_COPY_DEVICE_TO_HOST,Agent 2,Agent 0,30,32\n",
		"7_counter_collection.csv": "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n1,Agent 2,k,SQ_WAVES,8,20,25\n",
	})
	if err != nil || len(runs) != 1 || len(runs[0].Counters) == 0 || len(runs[0].Trace.Devices) != 1 ||
		len(runs[0].Trace.Events) != 2 {
		t.Errorf("the error is %v, and the runs are %+v", err, runs)
	}
}

func TestOnlyTablesOfNoUseArePassedOver(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"no times of kernels": {"a_cuda_api_sum.csv": callSummary},
		"the file is empty":   {"a_cuda_gpu_kern_sum.csv": kernelSummary, "b_cuda_gpu_kern_sum.csv": ""},
		"unknown format":      {"a_cuda_gpu_kern_sum.csv": kernelSummary, "notes.txt": "hello\n"},
	} {
		if _, err := loadFolder(t, files); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want %q", err, cause)
		}
	}
}

func TestUnknownFileIsToldWhatIsRead(t *testing.T) {
	if _, err := loadText("hello\n", Options{}); !strings.Contains(err.Error(), "Nsight Systems") ||
		strings.Contains(err.Error(), "dumpProfiler") {
		t.Errorf("the error is %v", err)
	}
	if _, err := loadText("TornadoVM starts\n", Options{}); !strings.Contains(err.Error(), "dumpProfiler") {
		t.Errorf("the error is %v", err)
	}
}

func TestStrayBytesAndImpossibleReadings(t *testing.T) {
	const oneGPU = `gpu utilization.gpu 0 gauge %: [10 50 90] at []`
	const noPause = `jvm gc.pause event ns: [] at []`
	runForeignCases(t, []foreignCase{
		{name: "signals/cases/smi-nul-bytes.csv", want: oneGPU, warnings: "no-timestamps"},
		{name: "in a name", input: "name, utilization.gpu [%]\nAcme G7, 10 %\nAcme\tG7\x00, 50\u00a0%\nAcme\xa0G7, 90 %\n", want: oneGPU, warnings: "no-timestamps"},
		{name: "no index", input: "index, utilization.gpu [%]\n0, 10 %\n\u00a00\t, 50 %\n0x, 7 %\n0, 90 %\n",
			want: oneGPU, warnings: "damaged-record no-timestamps"},
		{name: "in dmon", input: "# gpu sm\n0 10\n\x00\x000\xa050\n0\x00 90\n", want: oneGPU, warnings: "no-timestamps"},
		{name: "signals/cases/power-glitch.csv",
			want: `gpu power.draw 0 gauge mW: [50000 50000 50000] at [0 1000000000 3000000000]`, warnings: "bad-value"},
		{name: "all ones", input: "index, utilization.gpu [%]\n0, 10\n0, 4294967295\n0, 50\n0, 90\n", want: oneGPU,
			warnings: "bad-value no-timestamps"},
		{name: "a pause that is no number", input: "[5.000s][gc] GC(0) Pause Remark NaNms\n", want: noPause,
			warnings: "bad-value"},
		{name: "a pause with an exponent", input: "[5.000s][gc] GC(0) Pause Remark 1e99ms\n", want: noPause,
			warnings: "bad-value"},
		{name: "a pause longer than the process", input: "[5.000s][gc] GC(0) Pause Remark 60000.000ms\n", want: noPause,
			warnings: "bad-value"},
		{name: "a negative safepoint", input: "[5.000s][safepoint] Safepoint \"A\", Total: -5 ns\n", want: noPause,
			warnings: "bad-value"},
	})
}

func TestPerfInOtherLocalesAndByControlGroup(t *testing.T) {
	const groups = "cpu cycles job_a delta count: [900000000] at []\ncpu cycles job_b delta count: [100000000] at []"
	runForeignCases(t, []foreignCase{
		{name: "signals/cases/perf-json-comma.txt",
			want:     "os task-clock delta ns: [250750000] at []\nos page-faults delta count: [66] at []",
			warnings: "no-timestamps"},
		{name: "signals/cases/perf-cgroup.csv", want: groups, warnings: "no-timestamps"},
		{name: "as text", input: " Performance counter stats for 'system wide':\n 900,000,000  cycles  job_a  # 3 GHz\n 12 tokens generated\n 100,000,000  cycles  job_b\n",
			want: groups, warnings: "no-timestamps"},
		{name: "as JSON", input: `{"counter-value":"900000000","event":"cycles","cgroup":"job_a"}` + "\n" +
			`{"counter-value":"100000000","event":"cycles","cgroup":"job_b"}` + "\n",
			want: groups, warnings: "no-timestamps"},
	})
}

func FuzzRocprofJSON(f *testing.F) { fuzzForeign(f, "traces/rocprof-v3") }

// FuzzJoinedFiles gives two files under the names by which they are taken for one run.
func FuzzJoinedFiles(f *testing.F) {
	names := [][2]string{
		{"a_cuda_gpu_kern_sum.csv", "a_cuda_gpu_mem_time_sum.csv"}, {"7_kernel_trace.csv", "7_memory_copy_trace.csv"},
		{"gc.log", "gc.log.0"},
	}
	f.Add(uint8(0), kernelSummary, copySummary)
	f.Add(uint8(1), foreignSample(f, "traces/rocprof-trace.csv"),
		"Direction,Start_Timestamp,End_Timestamp\nMEMORY_COPY_DEVICE_TO_HOST,10,15\n")
	f.Add(uint8(2), foreignSample(f, "signals/cases/gc-rotated/gc.log"),
		foreignSample(f, "signals/cases/gc-rotated/gc.log.0"))
	f.Fuzz(func(t *testing.T, kind uint8, first, second string) {
		pair := names[int(kind)%len(names)]
		runs, _ := loadFolder(t, map[string]string{pair[0]: first, pair[1]: second})
		for _, run := range runs {
			for _, s := range run.Signals {
				if n := len(s.Values); s.Times != nil && len(s.Times) != n || s.Labels != nil && len(s.Labels) != n ||
					!slices.IsSorted(s.Times) {
					t.Errorf("the signal is not well formed: %+v", s)
				}
			}
			measurements(run)
		}
	})
}
