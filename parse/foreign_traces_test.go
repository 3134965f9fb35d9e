package parse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
)

func TestChromeTraces(t *testing.T) {
	event := func(category, name string, start, duration float64) string {
		return fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":1,"tid":1,"ts":%v,"dur":%v}`, category, name, start, duration)
	}
	list := func(events ...string) string { return "[" + strings.Join(events, ",\n") + "]" }
	kernel := event("kernel", "k", 1, 2)
	runForeignCases(t, []foreignCase{
		{name: "traces/lagging.json", want: `
			set-up at 0: total_ns=2000 copy_in_ns=2000 copy_in_bytes=4096
			step at 10000: total_ns=30000 rows=18000
			step at 40000: total_ns=17125 rows=17125`},
		{name: "begin and end, to the nanosecond, since the epoch", input: `[{"ph":"B","cat":"kernel","name":"k","ts":1773478800000000.001},{"ph":"E","ts":1773478800000000.004}]`,
			want: `step at 0: total_ns=3 k=3`, warnings: "no-steps"},
		{name: "a chosen annotation, nested", options: Options{Step: "token"},
			input: list(event("user_annotation", "token 1", 0, 10), event("user_annotation", "token", 1, 5), kernel, event("user_annotation", "tokenise", 10, 5)),
			want:  `step at 0: total_ns=10000 k=2000`},
		{name: "annotations of the device only", input: list(event("gpu_user_annotation", "step", 1.001, 3), kernel), want: `step at 1000: total_ns=3001 k=2000`},
		{name: "older PyTorch", input: list(event("Operator", "ProfilerStep#3", 0, 9), event("Kernel", "k", 1, 2), event("Memcpy", "Memcpy DtoD (Device -> Device)", 3, 1), event("Memset", "Memset (Device)", 4, 1)),
			want: `step at 0: total_ns=9000 k=2000 device_copy_ns=1000 fill_ns=1000`},
		{name: "TensorFlow", input: list(`{"ph":"M","pid":1,"name":"process_name","args":{"name":"/device:GPU:0"}}`, `{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"XLA Ops"}}`,
			`{"ph":"X","pid":1,"tid":2,"name":"fusion","ts":1,"dur":2}`, `{"ph":"X","pid":7,"tid":1,"name":"host","ts":0,"dur":9}`, event("", "k", 1, 2), `{"ph":"X","pid":1,"tid":1,"name":"MemcpyH2D","ts":3,"dur":1,"args":{"memcpy_details":"kind_src:pinned size:64 dest:0"}}`),
			want: `step at 1000: total_ns=3000 k=2000 copy_in_ns=1000 copy_in_bytes=64`, warnings: "no-steps"},
		{name: "rocprof", input: `{"traceEvents":[{},{"args":{"name":"GPU0"},"ph":"M","pid":6,"name":"process_name"},{"ph":"X","name":"k","pid":"6","tid":"0","ts":"5","dur":"1","args":{"BeginNs":"5250","EndNs":"6999"}}]}`,
			want: `step at 5250: total_ns=1749 k=1749`, warnings: "no-steps"},
		{name: "a recorded trace", input: list(event("graph", "load", 0, 1), event("graph", "a", 10, 4), event("graph", "b", 14, 4), event("dispatch", "b.k", 14, 1), event("kernel", "b.k", 15, 2), event("graph", "a", 20, 4), event("graph", "b", 24, 5)),
			want: "step at 10000: total_ns=8000 b.k=2000\nstep at 20000: total_ns=9000"},
		{name: "names that only look like a direction", input: list(event("kernel", "memcpy_h2d_kernel", 1, 2), event("gpu_memcpy", "Memcpy DtoH (write_buffer)", 3, 1)),
			want: `step at 1000: total_ns=3000 memcpy_h2d_kernel=2000 copy_out_ns=1000`, warnings: "no-steps"},
		{name: "no categories", input: list(event("", "outer", 0, 9), event("", "inner", 1, 0.2)), want: `step at 1000: total_ns=200 inner=200`, warnings: "no-device-work no-steps"},
		{name: "calls without categories", input: list(event("", "k", 1, 2), event("", "cudaStreamSynchronize", 3, 1), event("", "clFinish", 4, 1), event("", "clEnqueueReadBuffer", 5, 1)),
			want: `step at 1000: total_ns=5000 k=2000 copy_out_ns=1000`, warnings: "no-device-work no-steps"},
		{name: "kernels of an unknown category", input: list(event("", "step", 0, 9), event("cuda", "k", 1, 2), event("memcpy", "Memcpy HtoD", 3, 1)),
			want: `step at 0: total_ns=9000 k=2000 copy_in_ns=1000`, warnings: "assumed-kernels"},
		{name: "host only", input: list(event("cpu_op", "aten::add", 0, 9)), refusal: "no GPU kernels"},
		{name: "host only, with steps", input: list(event("user_annotation", "step", 0, 9)), want: `step at 0: total_ns=9000`, warnings: "no-device-work"},
		{name: "an event to a line", input: kernel + "\n" + kernel + "\n", want: `step at 1000: total_ns=2000 k=2000 k=2000`, warnings: "no-steps"},
		{name: "damage costs one event", input: `{"traceEvents":` + list(kernel, `{"ph":"X","name":"a "b" c","ts":1}`, kernel) + "}",
			want: `step at 1000: total_ns=2000 k=2000 k=2000`, warnings: "damaged-record no-steps"},
		{name: "events after long metadata", input: `{"otherData":{"a":"` + strings.Repeat("x", 300_000) + `"},"traceEvents":` + list(kernel) + "}",
			want: `step at 1000: total_ns=2000 k=2000`, warnings: "no-steps"},
		{name: "a trailing comma", input: "[" + kernel + ",]", want: `step at 1000: total_ns=2000 k=2000`, warnings: "no-steps"},
		{name: "negative and stray", input: list(event("kernel", "k", 1e12, 2), event("kernel", "k", 1e12, -2), event("kernel", "k", 0, 2)),
			want: `step at 0: total_ns=2000 k=2000`, warnings: "bad-value bad-value no-steps"},
		{name: "two traces", input: strings.Repeat(`{"traceEvents":[`+kernel+"]}\n", 2), want: `step at 1000: total_ns=2000 k=2000 k=2000`, warnings: "appended-processes no-steps"},
		{name: "too deep", input: `{"traceEvents":[` + strings.Repeat("[", 1e4), refusal: "nested deeper than the limit"},
	})
}

func TestNsightSystemsAndRocprof(t *testing.T) {
	const columns = "void columns<float, (int)4>(float*, int)"
	trace := foreignSample(t, "traces/nsys-trace.csv")
	runForeignCases(t, []foreignCase{
		{name: "traces/nsys-trace.csv", options: Options{Step: "rows"}, want: strings.ReplaceAll(`
			set-up at 1000: total_ns=1100 copy_in_ns=800 copy_in_bytes=4112 fill_ns=100 fill_bytes=4
			step at 10000: total_ns=10000 rows=1500 C=2500
			step at 20000: total_ns=11000 rows=1400 C=2600
			step at 31000: total_ns=5400 rows=1300 C=2700 copy_out_ns=400 copy_out_bytes=24`, "C", columns)},
		{name: "an unfinished step", input: trace, options: Options{Step: "columns"}, want: strings.ReplaceAll(`
			set-up at 1000: total_ns=13900 rows=1500 C=2700 copy_in_ns=800 copy_in_bytes=4112 copy_out_ns=400 copy_out_bytes=24 fill_ns=100 fill_bytes=4
			step at 12000: total_ns=10000 C=2500 rows=1400
			step at 22000: total_ns=11000 C=2600 rows=1300`, "C", columns), warnings: "partial-step"},
		{name: "an ambiguous marker", input: trace, options: Options{Step: "o"}, refusal: "2 kernels"},
		{name: "other units and older names", input: "Processing [a.sqlite]...\nStart(sec),Duration (us),Bytes (MiB),Strm,Name\n0.5,1.25,2.000,7,[CUDA memcpy HtoD]\n",
			want: `step at 500000000: total_ns=1250 copy_in_ns=1250 copy_in_bytes=2097152`, warnings: "no-steps"},
		{name: "traces/nsys-summary.csv", want: columns + ": 3 in 7800\nrows: 3 in 4200"},
		{name: "two reports", input: "Time(%),Total Time (ms),Instances,Average,Name\n100,1.5,2,0.75,k\nProcessing [a]...\nTime (%),Total Time (ns),Num Calls,Avg (ns),Name\n100,9,1,9,cudaFree\n",
			want: "k: 2 in 1500000"},
		{name: "API calls", input: "Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n100,9,1,9,cudaFree\n", refusal: "no times of kernels"},
		{name: "traces/rocprof-trace.csv", want: "step at 0: total_ns=4511 rows(float*, int)=1501 columns(float*, int)=2503", warnings: "no-steps"},
		{name: "traces/rocprof-stats.csv", want: "rows(float*, int) [clone .kd]: 3 in 4200\ncolumns(float*, int) [clone .kd]: 3 in 7800\ncopy_in_ns: 1 in 100"},
		{name: "a row for each counter",
			input: "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n1,1,k,A,7,10,15\n1,1,k,B,8,10,15\n",
			want:  "step at 10: total_ns=5 k=5", warnings: "counted-times no-steps"},
		{name: "copies", input: "Kind,Direction,Start_Timestamp,End_Timestamp\nMEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,10,15\n", want: "step at 10: total_ns=5 copy_out_ns=5", warnings: "no-kernels no-steps"},
		{name: "rounded by a spreadsheet", input: "KernelName;BeginNs;EndNs\nk;3,59998E+15;3,59998E+15\n", refusal: "spreadsheet"},
		{name: "no timestamps", input: "Index,KernelName,gpu-id\n0,k,0\n", refusal: "no timestamps"},
		{name: "HIP calls", input: "Name,Calls,TotalDurationNs\nhipMemcpy,1,5\n", refusal: "host calls"},
	})
}

func TestTraceKeepsItsClockAndStreams(t *testing.T) {
	run, err := loadText(foreignSample(t, "traces/lagging.json"), Options{Step: "ProfilerStep"})
	if err != nil {
		t.Fatal(err)
	}
	want := model.Span{Start: 40000, Duration: 17125, Lane: "GPU 0 stream 7", Metric: model.KernelTime}
	if len(run.Spans) != 3 || run.Spans[2] != want || run.Tasks[0].Device != "Acme G7" {
		t.Errorf("the spans are %+v, of %+v", run.Spans, run.Tasks)
	}
	if run.Clock.Origin != 1773478800e9 || run.StepMarker != "ProfilerStep" {
		t.Errorf("the clock is %+v and the marker %q", run.Clock, run.StepMarker)
	}
}

// BenchmarkTrace shows that time and memory grow in proportion: compare the bytes a second of the two sizes.
func BenchmarkTrace(b *testing.B) {
	const step = `{"ph":"X","cat":"user_annotation","name":"ProfilerStep#%[1]d","pid":9,"tid":9,"ts":%[1]d00,"dur":90},`
	const launch = `{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":9,"tid":9,"ts":%[1]d%[2]d0,"dur":5.5,"args":{"External id":%[1]d%[2]d,"Ev Idx":7}},` +
		`{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":%[1]d%[2]d1,"dur":2.5,"args":{"cbid":211,"correlation":%[1]d%[2]d}},` +
		`{"ph":"X","cat":"kernel","name":"void gemm<float, %[2]d>(float*)","pid":0,"tid":7,"ts":%[1]d%[2]d2,"dur":3.125,"args":{"device":0,"stream":7,"correlation":%[1]d%[2]d,"grid":[2,64,1]}},`
	for _, megabytes := range []int{10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			trace := []byte(`{"traceEvents":[`)
			for i := 1; len(trace) < megabytes*1e6; i++ {
				trace = fmt.Appendf(trace, step, i)
				for kernel := range 9 {
					trace = fmt.Appendf(trace, launch, i, kernel)
				}
			}
			content := string(trace) + "{}]}"
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := loadText(content, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
