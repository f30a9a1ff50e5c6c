package platformtest

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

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
			losses = append(losses, loss{sent.path, r.with(remote, sent.path, strings.Replace(held.String(), held.Text(), less, 1))})
		}
		parts := strings.Split(held.Text(), ",")
		for i, part := range parts {
			key, value, _ := strings.Cut(part, "=")
			if less, ok := lessThan(value); ok && held.Kind() == computeattr.String && slices.Contains(strings.Split(sent.Text(), ","), part) {
				changed := slices.Clone(parts)
				changed[i] = key + "=" + less
				losses = append(losses, loss{sent.path + computeattr.Pointer(key), r.with(remote, sent.path, JSON(r.t, strings.Join(changed, ",")))})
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
