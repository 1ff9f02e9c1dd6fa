// Package browser drives Chromium, for the tests and benchmarks of pages.
package browser

import (
	"context"
	"os"
	"time"

	"github.com/chromedp/chromedp"
)

// A Tab calls fail, which must not return, when a step does not succeed.
type Tab struct {
	context.Context
	fail func(args ...any)
}

// Start runs a browser that asks for nothing of its own accord.
func Start(program string, fail func(args ...any)) (_ Tab, stop func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute))
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	return Tab{ctx, fail}, func() { closeTab(); end(); expire() }
}

// Do takes some steps.
func (b Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	if err := chromedp.Do(b, actions...); err != nil {
		b.fail(err)
	}
}

const tools = `const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)], text = s => $(s)?.innerText ?? "";`

// Run runs a script, in which $, $$ and text take a selector.
func (b Tab) Run(script string) {
	if _, err := chromedp.Run(b, chromedp.Evaluate[int]("(() => {"+tools+script+"; return 0})()")); err != nil {
		b.fail(script, ": ", err)
	}
}

// Holds waits until an expression with the same tools is true.
func (b Tab) Holds(claim string) {
	poll := chromedp.Poll[bool]("(() => {"+tools+"return !!("+claim+")})()", chromedp.WithPollingInterval(15*time.Millisecond))
	if _, err := chromedp.Run(b, poll); err != nil {
		page, _ := chromedp.Run(b, chromedp.Evaluate[string](`location.hash + "\n" + document.body.innerText.slice(0, 2000)`))
		b.fail(claim, ": ", err, "\n", page)
	}
}

// Click waits for an element, and clicks it.
func (b Tab) Click(selector string) { b.Do(chromedp.Click(chromedp.CSS(selector))) }
