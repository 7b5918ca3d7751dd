package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

// Etcd is the cluster's one etcd member. Nothing compacts it but Compact.
type Etcd struct {
	process
	// Address is the host:port on which it serves clients, without TLS.
	Address string

	dataDir string
}

func startEtcd(ctx context.Context, binary, dir string) (*Etcd, error) {
	client, err := FreeAddress(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting etcd: %w", err)
	}
	peer, err := FreeAddress(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting etcd: %w", err)
	}
	e := &Etcd{Address: client, dataDir: filepath.Join(dir, "etcd")}
	e.process = process{
		name:    "etcd",
		path:    binary,
		logFile: filepath.Join(dir, "etcd.log"),
		args: []string{
			"--data-dir=" + e.dataDir,
			"--listen-client-urls=http://" + client,
			"--advertise-client-urls=http://" + client,
			"--listen-peer-urls=http://" + peer,
			"--initial-advertise-peer-urls=http://" + peer,
			"--initial-cluster=default=http://" + peer,
		},
		ready: func(ctx context.Context) error {
			_, err := e.Revision(ctx)
			return err
		},
	}
	return e, e.Start(ctx)
}

// Revision returns etcd's current revision, which is the newest resourceVersion.
func (e *Etcd) Revision(ctx context.Context) (int64, error) {
	return e.call(ctx, "range", struct {
		Key []byte `json:"key"`
	}{Key: []byte("any")})
}

// Compact discards every revision but the current one.
//
// That alone does not make history gone. From 1.34 an API server answers lists
// at old revisions from snapshots in its watch cache, and resumes watches from
// that cache, back to when it started. So restart the server that the client
// uses, before or after compacting, once the changes to be hidden are written.
func (e *Etcd) Compact(ctx context.Context) error {
	revision, err := e.Revision(ctx)
	if err == nil {
		_, err = e.call(ctx, "compaction", struct {
			Revision int64 `json:"revision"`
			Physical bool  `json:"physical"`
		}{Revision: revision, Physical: true})
	}
	if err != nil {
		return fmt.Errorf("compacting etcd: %w", err)
	}
	return nil
}

// call uses etcd's JSON gateway, which spares a dependency on its gRPC client.
// It returns the revision in the answer's header.
func (e *Etcd) call(ctx context.Context, method string, request any) (int64, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return 0, err
	}
	endpoint := "http://" + e.Address + "/v3/kv/" + method
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	if err != nil {
		return 0, err
	}
	if resp.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", resp.Status, bytes.TrimSpace(body))
	}
	var answer struct {
		Header struct {
			Revision int64 `json:"revision,string"`
		} `json:"header"`
	}
	err = json.Unmarshal(body, &answer)
	return answer.Header.Revision, err
}

// Backup is a copy of etcd's data. It is removed with the cluster.
type Backup struct{ dir string }

// Backup copies etcd's data. No connection breaks: etcd is frozen meanwhile, so
// the copy is what a power cut would leave, from which etcd recovers.
func (e *Etcd) Backup() (Backup, error) {
	dir, err := os.MkdirTemp(filepath.Dir(e.dataDir), "backup-")
	if err == nil {
		e.Freeze()
		defer e.Thaw()
		err = os.CopyFS(dir, os.DirFS(e.dataDir))
	}
	if err != nil {
		return Backup{}, fmt.Errorf("backing up etcd: %w", err)
	}
	return Backup{dir: dir}, nil
}

// Restore restarts etcd on a backup, so its revision goes back. API servers are
// left running with their watches open and their caches ahead of etcd: restart
// them, as a real restore does, before writing through them.
func (e *Etcd) Restore(ctx context.Context, backup Backup) error {
	e.Kill()
	if err := replaceFolder(e.dataDir, backup.dir); err != nil {
		return fmt.Errorf("restoring etcd: %w", err)
	}
	return e.Start(ctx)
}

func replaceFolder(dir, source string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.CopyFS(dir, os.DirFS(source))
}
