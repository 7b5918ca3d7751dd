package rehearsal

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/cli/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
)

// setback is the operator's keeping a rehearsal from its end. Any other error but a
// signal is the environment's.
type setback struct {
	why    string
	exited bool
}

func (s setback) Error() string { return s.why }

// rehearsal is one run of the program.
type rehearsal struct {
	*options
	objects []cluster.Object
	folder  folder
	judge   *judge.Judge
	view    *live.View
	output  *operatorLog
	// signaled ends only on a signal, and not with the operator.
	signaled context.Context
}

func rehearse(cmd *cobra.Command, o *options) (err error) {
	klog.SetLogger(logr.Discard()) // Failures are reported once, in our own words.
	ctx, release := cli.StopContext(cmd.Context(), 0)
	defer release()
	r := &rehearsal{options: o, view: live.New(cmd.ErrOrStderr()), signaled: ctx}
	if r.objects, err = loadManifests(o.manifests); err != nil {
		return err
	}
	if r.folder, err = claimFolder(o.artifactDir); err != nil {
		return err
	}
	judgement, cutShort, err := r.perform(ctx)
	interrupted := errors.Is(cutShort, context.Cause(ctx)) && ctx.Err() != nil
	if judgement == nil || interrupted && !r.folder.named {
		ran := r.output != nil && r.output.used
		r.folder.discard(ran)
		if ran { // Whoever gives up on an operator that does not come up wants to know why.
			cmd.PrintErr(r.output.ending())
		}
		if interrupted {
			r.view.Say("stopped with no verdict: " + cutShort.Error())
			return cmp.Or[error](err, cli.ExitInconclusive)
		}
		return cmp.Or(err, cutShort)
	}

	judgement.Replay = o.replayCommand(r.judge)
	err = errors.Join(err, judgement.Err, report.WriteArtifacts(r.folder.path, judgement, junit.Options{}))
	err = errors.Join(err, report.Terminal(cmd.OutOrStdout(), judgement.Result))
	failure, isSetback := errors.AsType[setback](cutShort)
	if isSetback {
		cmd.PrintErr(r.output.ending())
	}
	cmd.PrintErrln("Artifacts are in", r.folder.path)
	if cutShort != nil && !isSetback && !interrupted {
		err = errors.Join(cutShort, err)
	}
	if err = cmp.Or(err, cli.ExitFor(judgement.Verdict, failure.exited)); err == nil && cutShort != nil {
		return cli.ExitInconclusive // The policy has turned off every rule that would say so.
	}
	return err
}

// perform returns the judgement, if anything was recorded, and what kept the script from
// its end, if anything did. By then nothing is left running.
func (r *rehearsal) perform(ctx context.Context) (judgement *judge.Judgement, cutShort, err error) {
	if r.judge, err = r.loadJudge(r.folder.file(policyFile)); err != nil {
		return nil, nil, err
	}
	if r.output, err = createLog(r.folder.file(logFile)); err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, r.output.close()) }()

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	s := &script{options: r.options, policy: &r.judge.Policy, view: r.view, abort: abort}
	defer func() {
		abort(nil) // So that the servers' ends are no news.
		err = errors.Join(err, s.stop())
	}()
	if err := s.setStage(ctx, r.objects, r.output); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err), nil
	}
	// An installation is not judged, unless it is all there is to report.
	cutShort = s.bringUp(ctx)
	if _, isSetback := errors.AsType[setback](cutShort); cutShort != nil && !isSetback {
		return nil, cutShort, nil
	}
	w, err := r.watch(s.cluster)
	if err != nil {
		if signal := context.Cause(r.signaled); signal != nil {
			return nil, signal, nil
		}
		return nil, cutShort, err
	}
	if cutShort == nil {
		stopShowing := w.show(ctx)
		cutShort = s.play(ctx, w.unsettled)
		stopShowing()
	}
	judgement, err = w.finish(cutShort)
	return judgement, cutShort, err
}
