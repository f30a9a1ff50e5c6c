package platformtest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// place is a value and its pointer.
type place struct {
	path  string
	value computeattr.Value
}

func (p place) isScalar() bool {
	return p.value.Kind() != computeattr.Object && p.value.Kind() != computeattr.Array
}

// places returns every value inside doc, each before those that it holds.
func places(doc computeattr.Blob) []place {
	var all []place
	var walk func(path string, value computeattr.Value)
	walk = func(path string, value computeattr.Value) {
		all = append(all, place{path, value})
		for key, member := range value.Members() {
			walk(path+computeattr.Pointer(key), member)
		}
		for i, item := range value.Items() {
			walk(path+"/"+strconv.Itoa(i), item)
		}
	}
	root, _ := doc.Get("")
	walk("", root)
	return all[1:]
}

func with(t testing.TB, doc computeattr.Blob, path, text string) computeattr.Blob {
	doc, err := doc.With(path, json.RawMessage(text))
	require.NoError(t, err)
	return doc
}

// checkEcho lets a server rewrite, drop and add values at will. It keeps the
// items of lists and their keys, since no echo explains a missing item.
func (l Laws) checkEcho(t testing.TB, echoing computeattr.Rules, random *rand.Rand, config, remote computeattr.Blob) error {
	keys := slices.Clone(l.Keys)
	for _, rule := range echoing.All() {
		for _, key := range rule.KeyedBy {
			keys = append(keys, path.Base(key))
		}
	}
	for _, p := range places(remote) {
		_, err := strconv.Atoi(path.Base(p.path))
		if !p.isScalar() || err == nil || slices.Contains(keys, path.Base(p.path)) || random.IntN(3) > 0 {
			continue
		}
		remote = with(t, remote, p.path, pick(random, []string{`null`, `""`, `7`, `false`, `"rewritten"`, JSON(t, "0"+p.value.Text())}))
		if random.IntN(4) == 0 {
			remote = with(t, remote, p.path+"_added", `"1"`)
		}
	}
	plan, err := echoing.Plan(computeattr.Input{Previous: config, Applied: config, Config: config, Echo: remote, Remote: remote})
	require.NoError(t, err, "%s against %s", config, remote)
	if !plan.IsEmpty() {
		return breach(errEcho, plan, "%v", Changes(plan))
	}
	return nil
}

// reshape puts a list in place of an object or a scalar, or the reverse, at one
// of the values whose text holds word.
func reshape(t testing.TB, random *rand.Rand, doc computeattr.Blob, word string) computeattr.Blob {
	p := pick(random, slices.DeleteFunc(places(doc), func(p place) bool { return !strings.Contains(p.value.String(), word) }))
	shapes := []string{"[" + p.value.String() + "]", `{"0":` + p.value.String() + "}"}
	for _, item := range p.value.Items() {
		if strings.Contains(item.String(), word) {
			shapes = append(shapes, item.String(), `{"0":`+item.String()+"}")
		}
	}
	return with(t, doc, p.path, pick(random, shapes))
}

// checkShapes holds the request to its plan where the configuration is malformed.
func (l Laws) checkShapes(t testing.TB, random *rand.Rand, config, remote computeattr.Blob) error {
	idle, err := l.Rules.Plan(computeattr.Input{Remote: remote})
	require.NoError(t, err)
	nothing, err := l.Request.text(idle)
	if err != nil {
		return breach(errPromise, idle, "the request's error is %v", err)
	}
	projection, err := l.Rules.Project(config, remote)
	require.NoError(t, err)
	if projection.IsEmpty() {
		return nil
	}
	for range 8 {
		plan, err := l.Rules.Plan(computeattr.Input{Previous: projection, Config: reshape(t, random, projection, ""), Remote: remote})
		if err != nil || plan.IsEmpty() {
			continue
		}
		if request, err := l.Request.text(plan); err == nil && request == nothing {
			return breach(errDropped, plan, "%s is also the request for no change", request)
		}
	}
	return nil
}

var marker = regexp.MustCompile(`\bSECRET\b`)

func (l Laws) checkSecrets(t testing.TB, random *rand.Rand) error {
	const value = "s3cr3t"
	for range 8 {
		text, wrapper := pick(random, l.Secrets), pick(random, slices.Concat(l.Wrappers, []string{"", "", ""}))
		var in computeattr.Input
		for _, side := range []*computeattr.Blob{&in.Previous, &in.Applied, &in.Echo, &in.Config, &in.Remote} {
			if random.IntN(3) == 0 {
				continue
			}
			*side = computeattr.MustParse(marker.ReplaceAllString(text, value+strconv.Itoa(random.IntN(2))))
			for range random.IntN(3) {
				*side = reshape(t, random, *side, value)
			}
			if wrapper != "" && random.IntN(4) > 0 {
				*side = with(t, computeattr.Blob{}, wrapper, side.String())
			}
		}
		if printed := l.print(t, in); strings.Contains(printed, value) {
			return fmt.Errorf("%w: %s\nfrom %+v", errLeak, printed, in)
		}
	}
	return nil
}

// print returns all that a provider might show of an input.
func (l Laws) print(t testing.TB, in computeattr.Input) string {
	_, refreshErr := l.Rules.Refresh(in)
	plan, err := l.Rules.Plan(in)
	if err != nil {
		return fmt.Sprint(err, refreshErr)
	}
	_, err = l.Request(plan)
	return fmt.Sprint(plan, JSON(t, plan.Changes()), JSON(t, plan.Drift()), plan.Refusal(), err, refreshErr)
}
