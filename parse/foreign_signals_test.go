package parse

import (
	"testing"
	"time"

	"github.com/pulsereport/pulsereport/model"
)

func TestGCLogs(t *testing.T) {
	runForeignCases(t, []foreignCase{
		{name: "signals/gc.log", want: `
			jvm gc.pause event ns: [3295000 8332000] at [321705000 811668000] ["Pause Young (Allocation Failure)" "Pause Young (Allocation Failure)"]
			jvm gc.heap.after gauge bytes: [1048576 4194304] at [325000000 820000000]`},
		{name: "generational ZGC", input: "[1.000s][info][gc,phases] GC(4) y: Pause Mark Start 0.010ms\n" +
			"[2.000s][info][gc,stats ]  Young Pause: Pause Mark End  0.018 / 0.031  ms\n[3.000s][info][gc] Allocation Stall (main) 2.000ms\n", want: `
			jvm gc.pause event ns: [10000] at [999990000] ["y: Pause Mark Start"]
			jvm gc.stall event ns: [2000000] at [2998000000] ["Allocation Stall (main)"]`},
		{name: "decimal commas and safepoints", input: "[0,500s][info][gc] GC(0) Pause Init Mark (unload classes) 1,500ms\n" +
			"[0,600s][info][safepoint] Total time for which application threads were stopped: 0,0020000 seconds, Stopping threads took: 0,0000100 seconds\n", want: `
			jvm gc.pause event ns: [1500000] at [498500000] ["Pause Init Mark (unload classes)"]
			jvm safepoint event ns: [2000000] at [598000000]`},
		{name: "a lone wall time is no CI stamp", input: "[2026-03-14T10:00:00.000+0100] GC(0) Pause Remark 1.000ms\n[2026-03-14T10:00:02.000+0100] GC(1) Pause Remark 2.000ms\n",
			want: `jvm gc.pause event ns: [1000000 2000000] at [-1000000 1998000000] ["Pause Remark" "Pause Remark"]`},
		{name: "a full collection inside a young one counts once", input: "[1.000s] GC(3) Pause Full (A) 20.000ms\n[1.000s] GC(2) Pause Young (A) 21.000ms\n",
			want: `jvm gc.pause event ns: [1000000 20000000] at [979000000 980000000] ["Pause Young (A)" "Pause Full (A)"]`},
		{name: "no decorators", input: "Using G1\nGC(0) Pause Remark 1.000ms\n", want: `jvm gc.pause event ns: [1000000] at [] ["Pause Remark"]`, warnings: "no-timestamps"},
		{name: "no pause", input: "[0.004s][info][gc] Using G1\n", want: `jvm gc.pause event ns: [] at []`},
		{name: "ZGC without phases", input: "[1.000s][info][gc] GC(0) Garbage Collection (Warmup) 104M(10%)->8M(1%)\n",
			want: `jvm gc.heap.after gauge bytes: [8388608] at [1000000000]`, warnings: "not-measured"},
		{name: "two processes", input: "[5.000s][gc] GC(0) Pause Remark 1.000ms\n[1.000s][gc] GC(0) Pause Remark 2.000ms\n",
			want: `jvm gc.pause event ns: [2000000 1000000] at [998000000 4999000000] ["Pause Remark" "Pause Remark"]`, warnings: "appended-processes"},
		{name: "negative", input: "[5.000s][gc] GC(0) Pause Remark -1.000ms\n", want: `jvm gc.pause event ns: [] at []`, warnings: "bad-value"},
		{name: "Java 8", input: "0.5: [GC (Allocation Failure)  8K->2K(90K), 0.001 secs]\n", refusal: "Java 8"},
	})
}

func TestFlightRecordingAsJSON(t *testing.T) {
	runForeignCases(t, []foreignCase{
		{name: "signals/jfr.json", want: `
			jvm jit.compilation event ns: [6.05e+10] at [3000000000] ["acme.Blur.rows"]
			jvm gc.pause event ns: [8439067] at [2000000000] ["GC Pause, G1New (G1 Evacuation Pause)"]
			jvm safepoint event ns: [3000000] at [4000000000] ["ThreadDump"]
			hot acme.Blur.rows: 1`, warnings: "partial-signal"},
		{name: "as text", input: "jdk.GarbageCollection {\n  startTime = 10:00:00.000\n}\n", refusal: "--json"},
	})
}

func TestNvidiaSMI(t *testing.T) {
	const headerless = "2026/03/14 10:00:00.000, 5 %, 61.25 W\n2026/03/14 10:00:01.000, 6 %, 62.50 W\n"
	runForeignCases(t, []foreignCase{
		{name: "two GPUs, no units", input: "timestamp, index, power.draw [W], memory.used [MiB], pstate, fan.speed [%]\n" +
			"2026/03/14 10:00:00.000, 0, 132.52, 2, P0, [N/A]\n2026/03/14 10:00:00.002, 1, 70.10, [Not Supported], P8, [N/A]\n", want: `
			gpu power.draw 0 gauge mW: [132520] at [0]
			gpu memory.used 0 gauge bytes: [2097152] at [0]
			gpu pstate 0 gauge : [0] at [0]
			gpu power.draw 1 gauge mW: [70100] at [2000000]
			gpu pstate 1 gauge : [8] at [2000000]`, warnings: "not-measured"},
		{name: "two GPUs that only the rhythm tells apart", input: "timestamp, utilization.gpu [%]\n2026/03/14 10:00:00.000, 1 %\n" +
			"2026/03/14 10:00:00.002, 91 %\n2026/03/14 10:00:01.000, 2 %\n2026/03/14 10:00:01.002, 92 %\n", want: `
			gpu utilization.gpu 0 gauge %: [1 2] at [0 1000000000]
			gpu utilization.gpu 1 gauge %: [91 92] at [2000000 1002000000]`, warnings: "assumed-devices"},
		{name: "no timestamps", input: "clocks_throttle_reasons.active, clocks_throttle_reasons.sw_power_cap\n0x0000000000000004, Active\n", want: `
			gpu clocks_throttle_reasons.active 0 gauge : [4] at []
			gpu clocks_throttle_reasons.sw_power_cap 0 gauge : [1] at []`, warnings: "no-timestamps"},
		{name: "another query appended", input: "timestamp, power.draw [W]\n2026/03/14 10:00:00.000, 61\ntimestamp, fan.speed [%]\n2026/03/14 10:00:01.000, 30\n", refusal: "columns change"},
		{name: "no header", input: headerless, refusal: "-columns"},
		{name: "too few columns named", input: headerless, options: Options{Columns: []string{"timestamp"}}, refusal: "names 1 columns, but the table has 3"},
		{name: "columns named", input: headerless, options: Options{Columns: []string{"timestamp", "utilization.gpu", " power.draw"}}, want: `
			gpu utilization.gpu 0 gauge %: [5 6] at [0 1000000000]
			gpu power.draw 0 gauge mW: [61250 62500] at [0 1000000000]`},
		{name: "dmon over midnight", input: "#Time gpu pwr mtemp fb\n#HH:MM:SS Idx W C MB\n23:59:59 1 80 - 2\n#Time gpu pwr mtemp fb\n#HH:MM:SS Idx W C MB\n00:00:01 1 90 - 3\n", want: `
			gpu power.draw 1 gauge mW: [80000 90000] at [0 2000000000]
			gpu memory.used 1 gauge bytes: [2097152 3145728] at [0 2000000000]`, warnings: "not-measured"},
		{name: "dmon without time", input: "# gpu sm\n# Idx %\n0 5\n", want: `gpu utilization.gpu 0 gauge %: [5] at []`, warnings: "no-timestamps"},
		{name: "pmon", input: "# gpu pid type sm\n# Idx # C/G %\n0 77 C 5\n", refusal: "pmon"},
	})
}

func TestPerfStat(t *testing.T) {
	const interval = `
		os task-clock delta ns: [1760000 70000] at [100188358 152605618]
		os page-faults delta count: [75 0] at [100188358 152605618]`
	runForeignCases(t, []foreignCase{
		{name: "signals/perf-interval.csv", want: interval, warnings: "not-measured"},
		{name: "signals/perf-totals.txt", want: `
			os task-clock delta ns: [1760000] at []
			os page-faults delta count: [76] at []
			os seconds time elapsed delta ns: [153491297] at []`, warnings: "not-measured no-timestamps"},
		{name: "intervals as text", input: "#  time  counts unit events\n 1.000000001  1,234,567  cycles:u  # 1.2 GHz (50.00%)\n 1.000000001   # 0.27 stalled cycles per insn\n" +
			"12 tokens\n 2.000000001  <not counted>  cycles:u\n 3.000000001  999  cycles:u\n",
			want: `cpu cycles:u delta count: [1234567 NaN 999] at [1000000001 2000000001 3000000001]`, warnings: "scaled-counters"},
		{name: "other locales, among the program's output", input: " 7 apples\n Performance counter stats for 'a':\n 11.808,02 msec task-clock # 1,000 CPUs\n 1.234 cycles\n 1 234 567 branches\n", want: `
			os task-clock delta ns: [1.180802e+10] at []
			cpu cycles delta count: [1234] at []
			cpu branches delta count: [1234567] at []`, warnings: "no-timestamps"},
		{name: "old clock", input: " Performance counter stats for 'a':\n 2.500000 task-clock (msec) # 0.9 CPUs\n", want: `os task-clock delta ns: [2500000] at []`, warnings: "no-timestamps"},
		{name: "decimal commas between commas", input: "  1,000000001,1,76,msec,task-clock,1756609,100,00,0,018,CPUs utilized\n", want: `os task-clock delta ns: [1760000] at [1000000001]`},
		{name: "cores, threads and raw events", input: "1.5,S0-D0-C1,2,10,,cpu/event=0x3c,umask=0/,5,100.00,,\n1.5,java-77,20,,cycles,5,100.00,,\n1.5,java-77,21,,cycles,5,100.00,,\nsummary,41,,cycles,5,100.00,,\n", want: `
			cpu cpu/event=0x3c,umask=0/ S0-D0-C1 delta count: [10] at [1500000000]
			cpu cycles java-77 delta count: [20] at [1500000000]
			cpu cycles (2) java-77 delta count: [21] at [1500000000]`},
		{name: "repeated, with a spread", input: "74;;page-faults;0.68%;1617368;100.00;45.708;K/sec\n", want: `os page-faults delta count: [74] at []`, warnings: "no-timestamps"},
		{name: "JSON", input: `{"interval" : 0.5, "cpu" : "3", "counter-value" : "75.000000", "unit" : "", "event" : "page-faults", "pcnt-running" : 100.00}` + "\n",
			want: `os page-faults CPU3 delta count: [75] at [500000000]`},
		{name: "a damaged count", input: "1.000000001,7x,,cycles,5,100.00,,\n2.000000001,8,,cycles,5,100.00,,\n", want: `cpu cycles delta count: [8] at [2000000001]`, warnings: "damaged-record"},
		{name: "nothing counted", input: "<not supported>,,cycles,0,100.00,,\n", refusal: "counted none"},
	})
}

func TestTablesWithTime(t *testing.T) {
	runForeignCases(t, []foreignCase{
		{name: "signals/queue.csv", want: `
			application depth gauge : [3 4 17] at [0 1000000000 2000000000]
			application latency gauge ns: [1250000 2500000 1234125000] at [0 1000000000 2000000000]`},
		{name: "unit in the name", input: "step,time_ms\n7,1.5\n", want: `application step gauge : [7] at [1500000]`},
		{name: "no unit", input: "t,cpu\n2,-5\n", want: `cpu cpu gauge : [-5] at [2000000000]`, warnings: "assumed-unit"},
		{name: "nanoseconds since the epoch", input: "ts,n\n1773478800000000001,1\n1773478800000000004,2\n", want: `application n gauge : [1 2] at [0 3]`},
		{name: "date and time apart", input: "Date;Time;load;note\n01/03/2026;11:00:00 PM;1,5;a\n13/03/2026;1:00:00 AM;2;b\n",
			want: `application load gauge : [1.5 2] at [0 957600000000000]`, warnings: "text-columns"},
		{name: "a row for each value", input: "time_s,metric,value,unit\n1,heat,2,W\n1,size,3,kB\n", want: `
			application heat gauge mW: [2000] at [1000000000]
			application size gauge bytes: [3000] at [1000000000]`},
		{name: "not dmon", input: "time_s,gpu,mem\n1,50,2\n", want: "gpu gpu gauge : [50] at [1000000000]\napplication mem gauge : [2] at [1000000000]"},
		{name: "numbered GPUs", input: "time_s,gpu,n\n1,0,5\n1,1,7\n", want: "application n 0 gauge : [5] at [1000000000]\napplication n 1 gauge : [7] at [1000000000]"},
		{name: "overflow", input: "time_s,n\n1,1e30\n2,5\n", want: `application n gauge : [5] at [2000000000]`, warnings: "bad-value"},
		{name: "ambiguous date", input: "time,n\n01/03/2026 10:00,1\n", refusal: "day or the month first"},
		{name: "ambiguous number", input: "time_s,n\n1,\"1,234\"\n", refusal: "thousands separator"},
	})
}

func TestClocksOfSignals(t *testing.T) {
	at := func(written string) int64 {
		moment, err := time.Parse(time.RFC3339Nano, written)
		if err != nil {
			t.Fatal(err)
		}
		return moment.UnixNano()
	}
	for name, want := range map[string]model.Clock{
		"gc.log":               {Origin: at("2026-12-25T04:17:41.757Z"), Uptime: true},
		"jfr.json":             {Origin: at("2026-03-14T09:00:00Z"), Uptime: true},
		"nvidia-smi-query.csv": {Origin: at("2026-12-25T04:07:19.542Z"), Zoneless: true},
		"nvidia-smi-dmon.txt":  {Origin: at("2026-12-25T04:07:19Z"), Zoneless: true},
		"perf-interval.csv":    {Origin: at("2026-12-25T05:51:42Z"), Zoneless: true, Uptime: true},
		"perf-totals.txt":      {},
		"queue.csv":            {Origin: at("2026-03-14T09:00:00.25Z")},
	} {
		run, err := loadText(foreignSample(t, "signals/"+name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := run.Signals[0].Clock; got != want {
			t.Errorf("%s has the clock %+v, want %+v", name, got, want)
		}
	}
}
