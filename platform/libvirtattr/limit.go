package libvirtattr

import (
	"cmp"
	"fmt"
	"math"

	"github.com/computekit/computekit/cpu"
)

// A limit is a quota of CPU time in each period. Both are in microseconds.
const (
	minQuota      = 1000
	maxQuota      = 17592186044415
	minPeriod     = 1000
	maxPeriod     = 1000000
	defaultPeriod = 100000 // the kernel's
)

// bandwidthSettings covers each vCPU, the whole domain, the emulator and the I/O threads.
func bandwidthSettings() (all []setting) {
	for _, prefix := range []string{"", "global_", "emulator_", "iothread_"} {
		all = append(all,
			setting{cpu.FieldLimit, "cputune/" + prefix + "period/#text", checkPeriod},
			setting{cpu.FieldLimit, "cputune/" + prefix + "quota/#text", checkQuota})
	}
	return all
}

func checkPeriod(text string) error {
	period, err := wholeNumber(text)
	if period != 0 && (period < minPeriod || period > maxPeriod) {
		return fmt.Errorf("it must be from %d to %d, not %d", minPeriod, maxPeriod, period)
	}
	return err
}

func checkQuota(text string) error {
	quota, err := wholeNumber(text)
	if quota > 0 && (quota < minQuota || quota > maxQuota) {
		return fmt.Errorf("it must be negative, or from %d to %d, not %d", minQuota, int64(maxQuota), quota)
	}
	return err
}

// limitIn returns the domain's cap in host CPUs, or 0. The whole domain and each
// running vCPU can both have a quota, and the tighter one holds.
func limitIn(domain *node) float64 {
	tune := domain.child("cputune")
	share := func(prefix string, threads int) float64 {
		quota, period := tune.number(prefix+"quota/#text"), tune.number(prefix+"period/#text")
		return float64(max(quota, 0)) * float64(threads) / float64(cmp.Or(period, defaultPeriod))
	}
	whole, each := share("global_", 1), share("", onlineIn(domain))
	if whole > 0 && each > 0 {
		return min(whole, each)
	}
	return max(whole, each)
}

// bandwidthFor finds a quota and a period that read back as exactly limit.
// One that was merely close would be a difference in every plan.
func bandwidthFor(limit float64, preferred int64) (quota, period int64, ok bool) {
	fits := func(candidate int64) bool {
		quota, period = int64(math.Round(limit*float64(candidate))), candidate
		return period >= minPeriod && period <= maxPeriod && quota >= minQuota && float64(quota)/float64(period) == limit
	}
	ok = fits(preferred) || fits(defaultPeriod)
	for candidate := int64(maxPeriod); !ok && candidate >= minPeriod; candidate-- {
		ok = fits(candidate)
	}
	return quota, period, ok
}

// encodeLimit takes a limit that has passed verify.
func encodeLimit(domain *node, limit float64) {
	if limitIn(domain) == limit {
		return
	}
	domain.remove("cputune/quota", "cputune/global_quota")
	if limit > 0 {
		quota, period, _ := bandwidthFor(limit, domain.number("cputune/global_period/#text"))
		domain.set("cputune/global_period/#text", decimal(period))
		domain.set("cputune/global_quota/#text", decimal(quota))
	}
}
