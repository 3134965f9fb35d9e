package compare

import "github.com/pulsereport/pulsereport/model/profile"

// benchmarkTrends follows each main figure through the revisions and through renames.
func (c *comparer) benchmarkTrends(revisions []*profile.Revision, successive []*Comparison) (trends []*Trend) {
	byName := map[string]*Trend{}
	for i, revision := range revisions {
		if i > 0 && successive[i-1].Benchmarks != nil {
			for _, change := range successive[i-1].Benchmarks.Matched {
				if byName[change.Name] == nil {
					byName[change.Name] = byName[change.Base.Name]
				}
			}
		}
		for _, b := range revision.Benchmarks {
			if len(b.Results) == 0 {
				continue
			}
			trend, main := byName[b.Name], b.Results[0].Measure
			if trend == nil || trend.summaries[i] != nil || trend.Measure.Unit != main.Unit ||
				trend.Measure.Name != main.Name {
				trend = &Trend{summaries: make([]*profile.Summary, len(revisions))}
				byName[b.Name], trends = trend, append(trends, trend)
			}
			trend.Benchmark, trend.Measure, trend.summaries[i] = b, main, &b.Summary
		}
	}
	for _, trend := range trends {
		trend.settle(c.thresholdOf(trend.Benchmark), len(trends))
	}
	return trends
}
