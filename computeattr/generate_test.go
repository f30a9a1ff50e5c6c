package computeattr_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// generator reads a fuzzer's bytes as choices. It builds documents that
// resemble each other, and rules that fit them, which mutated text rarely does.
type generator struct {
	choices []byte
	rules   []map[string]any
}

type object = map[string]any

func randomChoices(seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	choices := make([]byte, 600)
	for i := range choices {
		choices[i] = byte(random.Uint32())
	}
	return choices
}

func (g *generator) intn(n int) int {
	if len(g.choices) == 0 {
		return 0
	}
	choice := int(g.choices[0]) % n
	g.choices = g.choices[1:]
	return choice
}

func pick[T any](g *generator, options ...T) T { return options[g.intn(len(options))] }

func (g *generator) rule(path string, fields object) {
	fields["path"] = path
	g.rules = append(g.rules, fields)
}

// strayRule adds a rule that meets values and other rules that it was not made for.
func (g *generator) strayRule() {
	g.rule(pick(g, "/**", "/*", "/**/a", "/*/*", "/**/b*", "/**/n", "/**/1"), pick(g,
		object{"loose": true}, object{"fold_case": true}, object{"fold_keys": true}, object{"trim_space": true},
		object{"indexed": true}, object{"keyed_by": []string{"n"}}, object{"unordered": true}, object{"atomic": true},
		object{"default": 1}, object{"default": []any{}}, object{"default": object{"a": 1}}, object{"reset": ""}, object{"reset": 1},
		object{"write_only": true}, object{"ignore": true}, object{"forget": true}, object{"sensitive": true}, object{"effect": "replace"}))
}

// maker makes one document's value for a field of a made-up API.
type maker func() any

func (g *generator) field(path string, depth int) maker {
	if g.intn(5) == 4 {
		g.rule(path, pick(g,
			object{"write_only": true}, object{"ignore": true}, object{"forget": true}, object{"sensitive": true},
			object{"effect": "replace"}, object{"atomic": true},
			object{"write_only": false}, object{"ignore": false}, object{"forget": false}))
	}
	kinds := 3
	if depth < 3 {
		kinds = 10
	}
	usual := [...]func(string, int) maker{
		g.scalar, g.scalar, g.embedded, g.object, g.object, g.keyed, g.indexed, g.plainList, g.unordered, g.embeddedJSON,
	}[g.intn(kinds)](path, depth+1)
	return func() any {
		if g.intn(24) == 23 {
			return pick[any](g, nil, object{}, []any{}, "", 7)
		}
		return usual()
	}
}

func (g *generator) scalar(path string, _ int) maker {
	kind := g.intn(7)
	if fields := []object{
		nil, {"loose": true}, {"fold_case": true, "trim_space": true}, {"quantity": "binary", "unit": "K", "round_up": 2048},
		{"aliases": object{"a": "a-1"}}, {"default": 1}, {"reset": "", "default": "a"},
	}[kind]; fields != nil {
		g.rule(path, fields)
	}
	values := [][]any{
		{1, json.Number("1.0"), 0, false, "<é\"\\>"}, {1, "1", true, "true", "1.0"}, {"a", " A", "b"}, {1, 2, "2K", "1M"},
		{"a", "a-1", "b"}, {1, 2}, {"", "a", "b"},
	}[kind]
	return func() any { return pick(g, values...) }
}

func (g *generator) object(path string, depth int) maker {
	folded := g.intn(5) == 4
	if folded {
		g.rule(path, object{"fold_keys": true})
	}
	keys := []string{"a", "b/~", "c"}[:1+g.intn(3)]
	fields := make([]maker, len(keys))
	for i, key := range keys {
		fields[i] = g.field(path+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(key), depth)
	}
	return func() any {
		members := object{}
		for i, key := range keys {
			if folded && g.intn(2) == 1 {
				key = strings.ToUpper(key)
			}
			if g.intn(4) != 3 {
				members[key] = fields[i]()
			}
		}
		return members
	}
}

func (g *generator) list(item maker) []any {
	items := make([]any, pick(g, 2, 2, 1, 3, 0))
	for i := range items {
		items[i] = item()
	}
	return items
}

func (g *generator) spell(items []any, indexed bool) any {
	if !indexed || g.intn(2) == 0 {
		return items
	}
	byPosition := object{}
	for i, item := range items {
		byPosition[strconv.Itoa(i)] = item
	}
	return byPosition
}

func (g *generator) keyed(path string, depth int) maker {
	indexed := g.intn(3) == 2
	g.rule(path, object{"keyed_by": []string{"n"}, "indexed": indexed})
	item := g.object(path+"/*", depth)
	return func() any {
		items, first := g.list(item), g.intn(3)
		for i := range items {
			items[i].(object)["n"] = (first + i) % 3
		}
		return g.spell(items, indexed)
	}
}

func (g *generator) indexed(path string, depth int) maker {
	g.rule(path, object{"indexed": true})
	item := g.field(path+"/*", depth)
	return func() any {
		if g.intn(8) == 7 {
			return item()
		}
		return g.spell(g.list(item), true)
	}
}

func (g *generator) plainList(path string, depth int) maker {
	item := g.field(path+"/*", depth)
	return func() any { return g.list(item) }
}

func (g *generator) unordered(path string, depth int) maker {
	g.rule(path, object{"unordered": true})
	item := g.scalar(path+"/*", depth)
	return func() any { return g.list(item) }
}

func (g *generator) embedded(path string, _ int) maker {
	if g.intn(3) == 2 {
		g.rule(path, object{"embedded": "list", "unordered": g.intn(2) == 1})
		return func() any { return pick(g, "a,b", "b;a", "a b", "a", " ") }
	}
	g.rule(path, object{"embedded": "properties", "default_key": pick(g, "", "t")})
	g.rule(path+"/x", pick(g, object{"default": "1"}, object{"reset": ""}, object{"write_only": true}, object{"sensitive": true}))
	return func() any { return pick(g, "v", "v,x=1", "x=2,y=1,w", "t=v,y=2", "x=", "y=1") }
}

func (g *generator) embeddedJSON(path string, depth int) maker {
	g.rule(path, object{"embedded": "json"})
	document := g.object(path, depth)
	return func() any {
		text, _ := json.Marshal(document())
		return string(text)
	}
}

// trial is one input of the laws.
type trial struct {
	rules computeattr.Rules
	computeattr.Input
}

// newTrial reads data as a planning case if it is one, and as choices otherwise.
func newTrial(t testing.TB, data []byte) (trial, bool) {
	var c planCase
	if json.Unmarshal(data, &c) != nil {
		g := generator{choices: data}
		document := g.object("", 0)
		for range pick(&g, 0, 0, 1, 3) {
			g.strayRule()
		}
		remote := document()
		resembling := func() any {
			members := document().(object)
			for _, key := range slices.Sorted(maps.Keys(remote.(object))) {
				if g.intn(4) == 3 {
					members[key] = remote.(object)[key]
				}
			}
			return members
		}
		text, err := json.Marshal(object{"remote": remote, "config": resembling(), "previous": resembling(), "rules": g.rules})
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &c))
	}
	rules, err := computeattr.ParseRules(c.Rules)
	return trial{rules, computeattr.Input{Previous: c.Previous, Config: c.Config, Remote: c.Remote}}, err == nil
}

func (c trial) String() string {
	text, _ := json.Marshal(object{"rules": c.rules.All(), "previous": c.Previous, "config": c.Config, "remote": c.Remote})
	return string(text)
}

func (c trial) hasRule(wanted func(computeattr.Rule) bool) bool {
	return slices.ContainsFunc(c.rules.All(), wanted)
}
