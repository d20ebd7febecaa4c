
# Slurm sends USR1 shortly before the time limit, and TERM when it pre-empts, requeues or cancels the task.
signal=
engine=
stop() {
    signal=$1
    interrupted=yes
    [ -z "$engine" ] || kill -s TERM "$engine" 2>/dev/null
}
trap 'stop USR1' USR1
trap 'stop TERM' TERM

scratch=
if [ -z "$cache" ]; then
    scratch=$(mktemp -d "${SLURM_TMPDIR:-${TMPDIR:-/tmp}}/patchdeck.XXXXXX") || exit 1
fi

PATCHDECK_CACHE=${cache:-$scratch} "$patchdeck" run "$experiment" --headless --shard "$SLURM_ARRAY_TASK_ID/$shards" &
engine=$!
[ -z "$signal" ] || stop "$signal"

# A signal ends `wait` before the engine has ended.
interrupted=yes
while [ -n "$interrupted" ]; do
    interrupted=
    wait "$engine"
    status=$?
done

# Slurm signals every process of a task, and would cut the tidying short.
trap '' USR1 TERM
[ -z "$scratch" ] || rm -rf "$scratch"

# Slurm requeues a pre-empted task, but not one that runs out of time.
if [ "$signal" = USR1 ] && [ "$status" -ne 0 ]; then
    if [ "${SLURM_RESTART_COUNT:-0}" -lt 20 ]; then
        echo "out of time, so this task requeues itself" >&2
        scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
    else
        echo "out of time after 20 restarts. Submit it again, with a longer --time or more shards" >&2
    fi
fi
exit "$status"
