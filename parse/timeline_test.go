package parse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/timeline"
)

// A madeTrace is a Chrome trace in the making. Times are microseconds.
type madeTrace struct {
	events      []string
	correlation int
}

func (m *madeTrace) host(category, name string, thread, start, length int) {
	m.events = append(m.events, fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":9,"tid":%d,"ts":%d,"dur":%d}`, category,
		name, thread, start, length))
}

// launch adds a call on thread 1, and its kernel.
func (m *madeTrace) launch(name string, called, device, stream, start, length int) {
	m.correlation++
	m.events = append(m.events,
		fmt.Sprintf(`{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":1,"ts":%d,"dur":1,"args":{"correlation":%d}}`, called, m.correlation),
		fmt.Sprintf(`{"ph":"X","cat":"kernel","name":%q,"pid":%d,"tid":%d,"ts":%d,"dur":%d,"args":{"device":%[2]d,"stream":%[3]d,"correlation":%[6]d}}`,
			name, device, stream, start, length, m.correlation))
}

func (m *madeTrace) load(t *testing.T, step string) *model.Run {
	t.Helper()
	run, err := loadText("["+strings.Join(m.events, ",\n")+"]", Options{Step: step})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func valueOf(record model.Record, metric model.Metric) float64 {
	return record.Values[slices.IndexFunc(record.Values, func(v model.Value) bool { return v.Metric == metric })].Amount
}

// randomTrace has a host that runs ahead of several streams. Busy says which microseconds each device works in.
func randomTrace(random *rand.Rand) (m *madeTrace, busy [2]map[int]bool, end int) {
	m, busy = &madeTrace{}, [2]map[int]bool{{}, {}}
	var free [2][3]int
	now := 0
	for step := range 2 + random.IntN(6) {
		opened := now
		for i := range 2 + random.IntN(8) {
			now += 2 + random.IntN(5)
			device, stream, length := i%2, random.IntN(3), 1+random.IntN(40)
			start := max(free[device][stream], now+random.IntN(4))
			m.host("cpu_op", fmt.Sprint("op", random.IntN(3)), 1, now-1, 2)
			m.launch([]string{"a", "b", "ncclKernel_x"}[random.IntN(3)], now, device, stream, start, length)
			for at := range length {
				busy[device][start+at] = true
			}
			free[device][stream], end = start+length, max(end, start+length)
		}
		now += 2 + random.IntN(60)*random.IntN(2)
		m.host("user_annotation", fmt.Sprint("ProfilerStep#", step), 1, opened, now-opened)
		now += random.IntN(3)
	}
	return m, busy, max(end, now)
}

func scopeTimes(run *model.Run) (lines []string) {
	analysed := timeline.Analyse(run.Trace)
	scopes, ofFrame := analysed.Scopes()
	for _, launch := range analysed.Launches {
		e := &run.Trace.Events[launch.Event]
		line := fmt.Sprint(run.Trace.NameOf(e), " in step ", e.Step, ":")
		if launch.Frame != model.None {
			for _, scope := range ofFrame[launch.Frame] {
				line += " " + scopes[scope].Name
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestRandomTracesTileTheTimeInAnyOrder(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 11))
		m, busy, end := randomTrace(random)
		run, previous := m.load(t, ""), 0.0
		for _, record := range run.Records {
			total, counted := valueOf(record, model.TotalTime), 0.0
			for at := int(record.Start / 1e3); at < int((record.Start+total)/1e3); at++ {
				for _, device := range busy {
					if device[at] {
						counted += 1e3 / 2
					}
				}
			}
			got, exposed := valueOf(record, model.BusyTime), valueOf(record, model.ExposedCommunicationTime)
			if record.Start < previous || got != counted || got+valueOf(record, model.IdleTime) != total || exposed > got {
				t.Fatalf("seed %d: after %v, %v is busy for %v by counting", seed, previous, record, counted)
			}
			previous = record.Start + total
		}
		if previous > float64(end)*1e3 || len(run.Graphs) != 1 {
			t.Fatalf("seed %d: the steps of %v end at %v, and the trace at %d µs", seed, run.Graphs, previous, end)
		}
		random.Shuffle(len(m.events), func(i, j int) { m.events[i], m.events[j] = m.events[j], m.events[i] })
		shuffled := m.load(t, "")
		values := func(run *model.Run) (all string) {
			for _, record := range run.Records {
				all += fmt.Sprint(record.Start, record.Values)
			}
			return all + fmt.Sprint(run.Tasks, run.Spans, scopeTimes(run))
		}
		if values(shuffled) != values(run) {
			t.Fatalf("seed %d: shuffled, the trace gives\n%s\nand not\n%s", seed, values(shuffled), values(run))
		}
	}
}

func TestStepsAreFoundWithoutAFlag(t *testing.T) {
	// Each pass launches two layers of two kernels, and a head.
	passes := func(count int, around func(m *madeTrace, pass, start int)) *madeTrace {
		m := &madeTrace{}
		for pass := range count {
			start := 100 * pass
			for i, name := range []string{"embed", "norm", "gemm", "norm", "gemm", "head"} {
				m.launch(name, start+2+10*i, 0, 7, start+5+10*i, 5)
			}
			around(m, pass, start)
		}
		return m
	}
	named := func(format string, length int) func(*madeTrace, int, int) {
		return func(m *madeTrace, pass, start int) {
			m.host("user_annotation", strings.ReplaceAll(format, "N", fmt.Sprint(pass)), 1, start, length)
		}
	}
	optimiser := func(m *madeTrace, _, start int) { m.host("user_annotation", "step", 1, start+50, 8) }
	looped := passes(4, named("step N", 90))
	looped.host("user_annotation", "iteration", 1, 0, 400)
	closing := passes(3, named("ProfilerStep#N", 100))
	closing.host("user_annotation", "ProfilerStep#3", 1, 300, 80)
	for _, c := range []struct {
		trace *madeTrace
		rule  string
		steps int
	}{
		{passes(4, named("step N", 90)), "each range “step N”", 4},
		{passes(4, named("step[DECODE bs=N]", 90)), "each range “step[…]”", 4},
		{passes(2, named("global_step N", 90)), "each range “global_step N”", 2},
		{passes(2, named("epoch 1 step N", 90)), "each range “epoch N step N”", 2},
		{passes(4, named("token N", 90)), "each range “token N”", 4},
		{passes(4, named("load", 4)), "from one range “load” to the next", 4},
		{passes(4, func(*madeTrace, int, int) {}), "from one kernel “embed” to the next", 4},
		{passes(2, func(*madeTrace, int, int) {}), "the whole trace", 1},
		{passes(4, named("layer_N", 90)), "the whole trace", 1},
		{passes(4, func(m *madeTrace, _, _ int) { m.host("python_function", "nn.Module: Net_0", 1, 0, 400) }),
			"the whole trace", 1},
		{passes(4, named("step", 90)), "each range “step”", 4},
		{passes(4, named("step_00N", 90)), "each range “step_N”", 4},
		{passes(4, optimiser), "from one range “step” to the next", 3},
		{passes(4, func(m *madeTrace, pass, start int) {
			optimiser(m, pass, start)
			named("batch N", 90)(m, pass, start)
		}), "each range “batch N”", 4},
		{looped, "each range “step N”", 4},
		{closing, "each range “ProfilerStep#N”", 3},
	} {
		if got := c.trace.load(t, "").Trace; got.StepRule != c.rule || len(got.Steps) != c.steps {
			t.Errorf("%d steps of %s, want %d of %s", len(got.Steps), got.StepRule, c.steps, c.rule)
		}
	}
}

func TestManyStepsAreOneName(t *testing.T) {
	const steps = 100_010
	m := &madeTrace{}
	for step := range steps {
		m.host("user_annotation", fmt.Sprint("step ", step), 1, 10*step, 9)
	}
	if trace := m.load(t, "").Trace; len(trace.Steps) != steps || len(trace.Names) != 1 {
		t.Errorf("%d steps have %d names", len(trace.Steps), len(trace.Names))
	}
}

func TestLaunchesTakeTheScopesOfTheirCalls(t *testing.T) {
	m := &madeTrace{}
	m.host("user_annotation", "ProfilerStep#1", 2, 0, 100)
	m.host("user_annotation", "forward", 2, 1, 20)
	m.host("python_function", "nn.Module: Mlp_1", 2, 2, 10)
	m.host("cpu_op", "aten::linear", 2, 3, 5)
	m.host("user_annotation", "backward", 2, 30, 60)
	m.host("cpu_op", "autograd::engine::evaluate_function: LinearBackward0", 1, 31, 20)
	m.host("cpu_op", "LinearBackward0", 1, 32, 8)
	m.host("cpu_op", "aten::mm", 1, 33, 4)
	m.host("user_annotation", "reduce", 1, 60, 5)
	m.events = append(m.events, `{"ph":"s","cat":"fwdbwd","id":4,"pid":9,"tid":2,"ts":3}`,
		`{"ph":"f","cat":"fwdbwd","id":4,"pid":9,"tid":1,"ts":32}`)
	m.launch("gemm", 34, 0, 7, 200, 5)
	m.launch("sum", 61, 0, 7, 210, 5)
	want := []string{"gemm in step 0: aten::mm Mlp_1 backward", "sum in step 0: reduce"}
	if got := scopeTimes(m.load(t, "")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
