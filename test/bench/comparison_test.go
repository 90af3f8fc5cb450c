//go:build integration

// Package bench measures user-visible latencies from outside the process, and compares them with other
// programs. Run it with `make bench`. The model is scripted, and has no latency except in BenchmarkFirstWords.
package bench

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"scope/test/testenv"
)

var rounds = flag.Int("rounds", 7, "number of measured runs of each candidate")

func TestMain(m *testing.M) { testenv.Main(m) }

// A sample holds the measurements of one run, by metric name.
type sample map[string]float64

// A candidate is one of the programs or configurations in a comparison.
type candidate struct {
	name string
	run  func() sample
}

func toMillis(d time.Duration) float64 { return d.Seconds() * 1000 }

// runComparison runs candidates alternately, after one warm-up round, and prints each median with its ratio to
// the first candidate's.
func runComparison(title string, candidates ...candidate) {
	results := make([]map[string][]float64, len(candidates))
	for round := range *rounds + 1 {
		for i, c := range candidates {
			measurements := c.run()
			if round == 0 {
				results[i] = map[string][]float64{}
				continue
			}
			for metric, value := range measurements {
				results[i][metric] = append(results[i][metric], value)
			}
		}
	}
	fmt.Printf("\n%s\n", title)
	for i, c := range candidates {
		var metrics []string
		for metric := range results[i] {
			metrics = append(metrics, metric)
		}
		slices.Sort(metrics)
		for _, metric := range metrics {
			fmt.Printf("  %-34s %8.1f %-30s", c.name, computeMedian(results[i][metric]), metric)
			if baseline := results[0][metric]; i > 0 && baseline != nil {
				fmt.Printf(" %.2f of %s", computeMedian(results[i][metric])/computeMedian(baseline), candidates[0].name)
			}
			fmt.Println()
		}
	}
}

func computeMedian(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
