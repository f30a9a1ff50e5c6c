package whydiff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff"
)

// server makes a document and its respelling, in which some values are really different.
type server struct {
	*rand.Rand
	serial  int
	changed []string
	changes bool
	amounts int // how many of the changed values are amounts
}

func (s *server) value(path string, depth int) (sent, read string) {
	s.serial++
	n, m := s.serial, s.serial
	kind := s.IntN(7 + 3*min(depth, 1))
	if kind < 7 && s.changes && s.IntN(5) == 0 {
		m, s.changed = n+1000, append(s.changed, path)
		if kind == 0 || kind == 1 || kind == 4 {
			s.amounts++
		}
	}
	if kind < 7 {
		forms := [][2]string{
			{`%d`, `%d`}, {`%d`, `"%d"`}, {`"Web%d"`, `"web%d"`}, {`"k%d\n"`, `"k%d"`},
			{`"%dGi"`, `"%d.0Gi"`}, {`"a=1,b=%d"`, `"b=%d,c=2,a=1"`}, {`["x","y%d"]`, `["y%d","x"]`},
		}[kind]
		return fmt.Sprintf(forms[0], n), fmt.Sprintf(forms[1], m)
	}
	var sents, reads []string
	for i := range 1 + s.IntN(3) {
		if kind == 7 {
			a, b := s.value(fmt.Sprintf("%s/%d/v", path, i), depth-1)
			sents, reads = append(sents, fmt.Sprintf(`{"name":"n%d","v":%s}`, i, a)), append(reads, fmt.Sprintf(`{"name":"n%d","v":%s}`, i, b))
		} else {
			a, b := s.value(fmt.Sprintf("%s/k%d", path, i), depth-1)
			sents, reads = append(sents, fmt.Sprintf(`"k%d":%s`, i, a)), append(reads, fmt.Sprintf(`"%c%d":%s`, "kkkK"[n%4], i, b))
		}
	}
	slices.Reverse(reads)
	sent, read = strings.Join(sents, ","), strings.Join(reads, ",")
	switch kind {
	case 7:
		return "[" + sent + "]", "[" + read + "]"
	case 8:
		return strconv.Quote("{" + sent + "}"), strconv.Quote("{" + read + "}")
	}
	return "{" + sent + "}", "{" + read + "}"
}

func TestRespellingsAreCuredAndChangesKept(t *testing.T) {
	for seed := range uint64(400) {
		s := server{Rand: rand.New(rand.NewPCG(seed, 0)), changes: seed%2 == 1}
		a, b := s.value("/a", 3)
		c, d := s.value("/b", 3)
		config, remote := `{"a":`+a+`,"b":`+c+`}`, `{"a":`+b+`,"b":`+d+`}`
		report, err := whydiff.Explain(whydiff.Input{Config: computeattr.MustParse(config), Remote: computeattr.MustParse(remote)})
		require.NoError(t, err, "seed %d\n%s\n%s", seed, config, remote)
		plan, err := computeattr.MustRules(report.Rules...).Plan(computeattr.Input{Config: computeattr.MustParse(config), Remote: computeattr.MustParse(remote)})
		require.NoError(t, err, "seed %d\n%s\n%s\n%v", seed, config, remote, report)
		require.Equal(t, s.changed == nil, plan.IsEmpty(), "seed %d\n%s\n%s\n%v", seed, config, remote, report)
		for _, path := range s.changed {
			require.True(t, touches(plan, path), "seed %d loses %s", seed, path)
		}

		// With the sides exchanged, each changed amount is a smaller one.
		report, err = whydiff.Explain(whydiff.Input{Config: computeattr.MustParse(remote), Remote: computeattr.MustParse(config)})
		require.NoError(t, err, "seed %d", seed)
		losses := slices.DeleteFunc(report.Differences, func(d whydiff.Difference) bool { return d.Cured || d.EchoCures || d.EchoWarns })
		require.GreaterOrEqual(t, len(losses), min(s.amounts, 1), "seed %d\n%s\n%s", seed, remote, config)
	}
}

// FuzzTheReportIsTrue requires that what is called cured is, and that nothing else is.
func FuzzTheReportIsTrue(f *testing.F) {
	f.Add(`{"a":[{"id":1,"s":"1G"},{"id":2,"p":"x=1"}],"b":"A"}`, `{"A":[{"id":"2","p":"y=2,x=1"},{"id":1,"s":"1024M"}],"b":"a "}`)
	f.Add(`{"a":"[1,{\"b\":2}]","c":{"0":{"n":"x"}},"d":"p"}`, `{"a":"[\"1\",{\"b\":3}]","c":[{"n":"y"},{"n":"x"}],"d":"***"}`)
	f.Fuzz(func(t *testing.T, sent, read string) {
		config, configErr := computeattr.Parse([]byte(sent))
		remote, remoteErr := computeattr.Parse([]byte(read))
		if configErr != nil || remoteErr != nil {
			return
		}
		report, err := whydiff.Explain(whydiff.Input{Config: config, Remote: remote})
		require.NoError(t, err)
		plan, err := computeattr.MustRules(report.Rules...).Plan(computeattr.Input{Previous: config, Config: config, Remote: remote})
		require.NoError(t, err)
		allCured := !slices.ContainsFunc(report.Differences, func(d whydiff.Difference) bool { return !d.Cured })
		require.Equal(t, allCured, plan.IsEmpty(), report.String())
		for _, d := range report.Differences {
			require.True(t, d.Cured || touches(plan, d.Path), report.String())
		}
	})
}
