package platformtest

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// place is a value and its pointer.
type place struct {
	computeattr.Value
	path string
}

// places returns every value inside doc, each before those that it holds.
func places(doc computeattr.Blob) (all []place) {
	root, _ := doc.Get("")
	rulepath.Walk("", root, func(path string, value computeattr.Value) bool {
		all = append(all, place{value, path})
		return true
	})
	return all[1:]
}

func (r *trial) with(doc computeattr.Blob, path, text string) computeattr.Blob {
	doc, err := doc.With(path, json.RawMessage(text))
	require.NoError(r.t, err)
	return doc
}

// checkEcho lets a server rewrite, drop and add values at will. It keeps the
// items of lists and their keys, since no echo explains a missing item.
func (r *trial) checkEcho(echoing computeattr.Rules, config, remote computeattr.Blob) {
	keys := slices.Clone(r.Keys)
	for _, rule := range echoing.All() {
		for _, key := range rule.KeyedBy {
			keys = append(keys, path.Base(key))
		}
	}
	for _, p := range places(remote) {
		isContainer := p.Kind() == computeattr.Object || p.Kind() == computeattr.Array
		if name := path.Base(p.path); isContainer || rulepath.IsPosition(name) || slices.Contains(keys, name) || r.random.IntN(3) > 0 {
			continue
		}
		remote = r.with(remote, p.path, pick(r.random, []string{`null`, `""`, `7`, `false`, `"rewritten"`, JSON(r.t, "0"+p.Text())}))
		if r.random.IntN(4) == 0 {
			remote = r.with(remote, p.path+"_added", `"1"`)
		}
	}
	if plan := mustPlan(r.t, echoing, computeattr.Input{Previous: config, Applied: config, Config: config, Echo: remote, Remote: remote}); !plan.IsEmpty() {
		r.breach(errEcho, plan, "%v", Changes(plan))
	}
}

// reshape puts a list in place of an object or a scalar, or the reverse, at one
// of the values whose text holds word.
func (r *trial) reshape(doc computeattr.Blob, word string) computeattr.Blob {
	p := pick(r.random, slices.DeleteFunc(places(doc), func(p place) bool { return !strings.Contains(p.String(), word) }))
	shapes := []string{"[" + p.String() + "]", `{"0":` + p.String() + "}"}
	for _, item := range p.Items() {
		if strings.Contains(item.String(), word) {
			shapes = append(shapes, item.String(), `{"0":`+item.String()+"}")
		}
	}
	return r.with(doc, p.path, pick(r.random, shapes))
}

// checkShapes holds the request to its plan where the configuration is malformed.
func (r *trial) checkShapes(config, remote computeattr.Blob) {
	idle := mustPlan(r.t, r.Rules, computeattr.Input{Remote: remote})
	nothing, err := r.Request.text(idle)
	if err != nil {
		r.breach(errPromise, idle, "the request's error is %v", err)
	}
	projection, err := r.Rules.Project(config, remote)
	require.NoError(r.t, err)
	for try := 0; try < 8 && !projection.IsEmpty(); try++ {
		plan, err := r.Rules.Plan(computeattr.Input{Previous: projection, Config: r.reshape(projection, ""), Remote: remote})
		if err != nil || plan.IsEmpty() {
			continue
		}
		if request, err := r.Request.text(plan); err == nil && request == nothing {
			r.breach(errDropped, plan, "%s is also the request for no change", request)
		}
	}
}

var marker = regexp.MustCompile(`\bSECRET\b`)

// checkSecrets looks for a secret, in any shape, in all that a provider might show.
func (r *trial) checkSecrets() {
	const value = "s3cr3t"
	for range 8 {
		text, wrapper := pick(r.random, r.Secrets), pick(r.random, slices.Concat(r.Wrappers, []string{"", "", ""}))
		var in computeattr.Input
		for _, side := range []*computeattr.Blob{&in.Previous, &in.Applied, &in.Echo, &in.Config, &in.Remote} {
			if r.random.IntN(3) == 0 {
				continue
			}
			*side = computeattr.MustParse(marker.ReplaceAllString(text, value+strconv.Itoa(r.random.IntN(2))))
			for range r.random.IntN(3) {
				*side = r.reshape(*side, value)
			}
			if wrapper != "" && r.random.IntN(4) > 0 {
				*side = r.with(computeattr.Blob{}, wrapper, side.String())
			}
		}
		_, refreshErr := r.Rules.Refresh(in)
		plan, err := r.Rules.Plan(in)
		if err == nil {
			_, err = r.Request(plan)
		}
		if printed := fmt.Sprint(plan, JSON(r.t, plan.Changes()), JSON(r.t, plan.Drift()), plan.Refusal(), err, refreshErr); strings.Contains(printed, value) {
			r.breach(errLeak, plan, "%s\nfrom %+v", printed, in)
		}
	}
}
