package platformtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
	"github.com/computekit/computekit/platform/preset"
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

func with(doc computeattr.Blob, path, text string) computeattr.Blob {
	return must(doc.With(path, json.RawMessage(text)))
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
		if name := path.Base(p.path); preset.IsContainer(p.Value) || rulepath.IsPosition(name) || slices.Contains(keys, name) || r.random.IntN(3) > 0 {
			continue
		}
		remote = with(remote, p.path, pick(r.random, []string{`null`, `""`, `7`, `false`, `"rewritten"`, JSON(r.t, "0"+p.Text())}))
		if r.random.IntN(4) == 0 {
			remote = with(remote, p.path+"_added", `"1"`)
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
	return with(doc, p.path, pick(r.random, shapes))
}

// checkShapes holds the request to its plan where the configuration is malformed.
func (r *trial) checkShapes(config, remote computeattr.Blob) {
	idle := mustPlan(r.t, r.Rules, computeattr.Input{Remote: remote})
	nothing, err := r.Request.text(idle)
	if err != nil {
		r.breach(errPromise, idle, "the request's error is %v", err)
	}
	projection := must(r.Rules.Project(config, remote))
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
				*side = with(computeattr.Blob{}, wrapper, side.String())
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

// loss is an answer of a server that kept less than it was sent at one path.
type loss struct {
	path   string
	answer computeattr.Blob
}

// checkLoss creates a machine on a server that loses one of the user's values.
func (r *trial) checkLoss(config, remote computeattr.Blob) {
	losses := slices.DeleteFunc(r.lossesOf(config, remote), func(lost loss) bool {
		rule := r.Rules.At(lost.path)
		return rule.ServerDecides || rule.WriteOnly || rule.Ignore || rule.ReadFrom != ""
	})
	r.random.Shuffle(len(losses), func(i, j int) { losses[i], losses[j] = losses[j], losses[i] })
	for _, lost := range losses[:min(len(losses), 4)] {
		outcome, err := r.Rules.Outcome(computeattr.Input{Config: config}, lost.answer)
		require.NoError(r.t, err, "%s against %s", config, lost.answer)
		plan := mustPlan(r.t, r.Rules, computeattr.Input{Previous: config, Config: config, Remote: lost.answer, Applied: outcome.Applied, Echo: outcome.Echo})
		kept := slices.DeleteFunc(plan.Drift(), func(c computeattr.Change) bool { return !isGrave(c) || c.Verdict == computeattr.Unexplained })
		if !slices.ContainsFunc(append(plan.Changes(), kept...), func(c computeattr.Change) bool { return rulepath.Overlaps(c.Path, lost.path) }) {
			r.breach(errLoss, plan, "%s", lost.path)
		}
	}
}

// lossesOf returns each way in which remote could hold less of a value that it
// has just as config does: a list, a scalar, or a part of a string such as size=32G,ssd=1.
func (r *trial) lossesOf(config, remote computeattr.Blob) (losses []loss) {
	for _, sent := range places(config) {
		held, _ := remote.Get(sent.path)
		if count := len(maps.Collect(held.Items())); count > 0 && count == len(maps.Collect(sent.Items())) {
			losses = append(losses, loss{sent.path, Patch(r.t, remote, sent.path+"/"+strconv.Itoa(count-1), []byte("null"))})
		}
		if less, ok := lessThan(held.Text()); ok && held.Text() == sent.Text() {
			losses = append(losses, loss{sent.path, with(remote, sent.path, strings.Replace(held.String(), held.Text(), less, 1))})
		}
		parts := strings.Split(held.Text(), ",")
		for i, part := range parts {
			key, value, _ := strings.Cut(part, "=")
			if less, ok := lessThan(value); ok && held.Kind() == computeattr.String && slices.Contains(strings.Split(sent.Text(), ","), part) {
				changed := slices.Clone(parts)
				changed[i] = key + "=" + less
				losses = append(losses, loss{sent.path + computeattr.Pointer(key), with(remote, sent.path, JSON(r.t, strings.Join(changed, ",")))})
			}
		}
	}
	return losses
}

var (
	opposites  = map[string]string{"true": "false", "false": "true", "yes": "no", "no": "yes", "YES": "NO", "NO": "YES", "on": "off", "off": "on", "1": "0"}
	wholeCount = regexp.MustCompile(`^([1-9]\d{0,15})([KMGT]i?B?)?$`)
)

// lessThan returns the opposite of a switch, or half of an amount.
func lessThan(text string) (_ string, ok bool) {
	if opposite, ok := opposites[text]; ok {
		return opposite, true
	}
	parts := wholeCount.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	count, err := strconv.Atoi(parts[1])
	return strconv.Itoa(count/2) + parts[2], err == nil
}
