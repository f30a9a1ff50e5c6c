package computeattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

func TestItems(t *testing.T) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/nics", KeyedBy: []string{"name"}},
		computeattr.Rule{Path: "/disks", Indexed: true, Ranked: true},
	)
	lists, err := rules.Items(computeattr.Input{
		Applied: blob(`{"nics":[{"name":"a"},{"name":"b"}],"disks":[{"size":10},{"size":20}]}`),
		Echo:    blob(`{"nics":[{"name":"b"},{"name":"a"}],"disks":{"1":{"size":10,"id":"x"},"2":{"size":20,"id":"y"}}}`),
		Config:  blob(`{"nics":[{"name":"b"},{"name":"c"}],"disks":[{"size":20}]}`),
		Remote:  blob(`{"nics":[{"name":"b"},{"name":"a"}],"disks":{"1":{"size":10,"id":"x"},"2":{"size":25,"id":"y"}}}`),
	})
	require.NoError(t, err)
	assert.Equal(t, map[string][]computeattr.Item{
		"/nics": {
			{Previous: 1, Config: 0, Remote: 0, Applied: 1, Echo: 0},
			{Previous: -1, Config: 1, Remote: -1, Applied: -1, Echo: -1},
			{Previous: 0, Config: -1, Remote: 1, Applied: 0, Echo: 1},
		},
		"/disks": {
			{Previous: 1, Config: 0, Remote: 2, Applied: 1, Echo: 2},
			{Previous: 0, Config: -1, Remote: 1, Applied: 0, Echo: 1},
		},
	}, lists)
}

func TestIdentify(t *testing.T) {
	text := func(item computeattr.Value, pointer string) string {
		value, _ := item.Get(pointer)
		return value.Text()
	}
	rules := computeattr.MustRules(computeattr.Rule{
		Path: "/l", Indexed: true, Ranked: true,
		Identify: func(item computeattr.Value) (kind, name string) { return text(item, "/kind"), text(item, "/mac") },
	})
	for name, c := range map[string]struct {
		applied, config string
		want            []string
	}{
		"a name outweighs other values": {
			`[{"mac":"a","net":1},{"mac":"b","net":2}]`, `[{"mac":"b","net":1},{"mac":"a","net":2}]`,
			[]string{"replace /l/0/net", "replace /l/1/net"},
		},
		"two kinds are two items": {
			`[{"kind":"disk","size":1}]`, `[{"kind":"cdrom","size":1}]`, []string{"add /l/0", "remove /l/0"},
		},
		"new names say that both go and one comes": {
			`[{"mac":"a","net":1},{"mac":"b","net":2}]`, `[{"mac":"c","net":3}]`, []string{"add /l/0", "remove /l/0", "remove /l/1"},
		},
		"an item may be given a name": {`[{"net":1}]`, `[{"net":1,"mac":"a"}]`, []string{"add /l/0/mac"}},
	} {
		applied := blob(`{"l":` + c.applied + `}`)
		plan, err := rules.Plan(computeattr.Input{Applied: applied, Echo: applied, Remote: applied, Config: blob(`{"l":` + c.config + `}`)})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, summary(plan), name)
	}

	stored := blob(`{"l":[{"net":1,"mac":"a"},{"net":1,"mac":"b"}]}`)
	adopted, err := rules.Plan(computeattr.Input{Applied: blob(`{"n":1}`), Echo: stored, Remote: stored, Config: stored})
	require.NoError(t, err)
	assert.Empty(t, summary(adopted), "named items that are written down as the server has them")

	plan, err := rules.Plan(computeattr.Input{
		Applied: blob(`{"l":[{"net":1},{"net":1}]}`), Echo: stored, Remote: stored, Config: blob(`{"l":[{"net":1,"mac":"b"},{"net":1}]}`),
	})
	require.NoError(t, err)
	assert.Empty(t, summary(plan), "the name that the server gave an item finds it")

	plan, err = rules.Plan(computeattr.Input{Previous: stored, Remote: stored, Config: blob(`{"l":[{"net":1,"mac":"b"}]}`)})
	require.NoError(t, err)
	assert.Equal(t, []string{"remove /l/0"}, summary(plan), "names count with no last apply too")
}
