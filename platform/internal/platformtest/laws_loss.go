package platformtest

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// loss is an answer of a server that kept less than it was sent at one path.
type loss struct {
	path   string
	answer computeattr.Blob
}

// checkLoss creates a machine on a server that loses one of the user's values.
func (l Laws) checkLoss(t testing.TB, random *rand.Rand, config, remote computeattr.Blob) error {
	losses := slices.DeleteFunc(lossesOf(t, config, remote), func(lost loss) bool {
		rule := l.Rules.At(lost.path)
		return rule.ServerDecides || rule.WriteOnly || rule.Ignore || rule.ReadFrom != ""
	})
	random.Shuffle(len(losses), func(i, j int) { losses[i], losses[j] = losses[j], losses[i] })
	for _, lost := range losses[:min(len(losses), 4)] {
		outcome, err := l.Rules.Outcome(computeattr.Input{Config: config}, lost.answer)
		require.NoError(t, err, "%s against %s", config, lost.answer)
		plan, err := l.Rules.Plan(computeattr.Input{
			Previous: config, Config: config, Remote: lost.answer, Applied: outcome.Applied, Echo: outcome.Echo,
		})
		require.NoError(t, err, "%s against %s", config, lost.answer)
		kept := slices.DeleteFunc(plan.Drift(), func(drift computeattr.Change) bool {
			return drift.Effect != computeattr.Replace && drift.Effect != computeattr.Refused || drift.Verdict == computeattr.Unexplained
		})
		if !slices.ContainsFunc(append(plan.Changes(), kept...), lost.isShownBy) {
			return breach(errLoss, plan, "%s", lost.path)
		}
	}
	return nil
}

func (l loss) isShownBy(change computeattr.Change) bool {
	return strings.HasPrefix(l.path+"/", change.Path+"/") || strings.HasPrefix(change.Path, l.path+"/")
}

// lossesOf returns each way in which remote could hold less of a value that it
// has just as config does.
func lossesOf(t testing.TB, config, remote computeattr.Blob) (losses []loss) {
	for _, sent := range places(config) {
		held, _ := remote.Get(sent.path)
		switch {
		case sent.isScalar() && held.Text() == sent.value.Text():
			if less, ok := lessThan(held.Text()); ok {
				losses = append(losses, loss{sent.path, with(t, remote, sent.path, strings.Replace(held.String(), held.Text(), less, 1))})
			}
		case countItems(held) > 0 && countItems(held) == countItems(sent.value):
			shorter, err := remote.Without(sent.path + "/" + strconv.Itoa(countItems(held)-1))
			require.NoError(t, err)
			losses = append(losses, loss{sent.path, shorter})
		}
		if sent.value.Kind() == computeattr.String && held.Kind() == computeattr.String {
			losses = append(losses, propertyLosses(t, sent, held.Text(), remote)...)
		}
	}
	return losses
}

func countItems(list computeattr.Value) int { return len(maps.Collect(list.Items())) }

// propertyLosses is lossesOf inside a string such as size=32G,ssd=1.
func propertyLosses(t testing.TB, sent place, held string, remote computeattr.Blob) (losses []loss) {
	parts := strings.Split(held, ",")
	for i, part := range parts {
		key, value, _ := strings.Cut(part, "=")
		if less, ok := lessThan(value); ok && slices.Contains(strings.Split(sent.value.Text(), ","), part) {
			changed := slices.Clone(parts)
			changed[i] = key + "=" + less
			losses = append(losses, loss{sent.path + computeattr.Pointer(key), with(t, remote, sent.path, JSON(t, strings.Join(changed, ",")))})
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
