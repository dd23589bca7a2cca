//! The workloads on Tokio's work-stealing runtime. harness/programs.hpp gives the protocol.

use std::future::Future;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{spawn, yield_now, JoinHandle};
use tokio::time;

const PRODUCERS: u64 = 4;
const QUEUE_CAPACITY: usize = 1024;
const MESSAGE_BYTES: usize = 64;

/// The cost, the checksum and the tail.
type Sample = (f64, u64, f64);

/// Runs the workload as a task: `block_on` alone would run it outside the pool, which is slower.
fn timed(runtime: &Runtime, workload: impl Future<Output = u64> + Send + 'static) -> Sample {
    let task = runtime.spawn(async {
        let start = Instant::now();
        let checksum = workload.await;
        (start.elapsed().as_nanos() as f64, checksum, 0.0)
    });
    runtime.block_on(task).unwrap()
}

async fn sum_of_tasks<F>(count: u64, task: impl Fn(u64) -> F) -> u64
where
    F: Future<Output = u64> + Send + 'static,
{
    let handles: Vec<_> = (0..count).map(|i| spawn(task(i))).collect();
    let mut sum = 0;
    for handle in handles {
        sum += handle.await.unwrap();
    }
    sum
}

async fn spawn_join(rounds: u64, tasks: u64) -> u64 {
    let mut sum = 0;
    for _ in 0..rounds {
        sum += sum_of_tasks(tasks, |i| async move { i }).await;
    }
    sum
}

async fn keep_yielding(times: u64) -> u64 {
    let mut done = 0;
    while done < times {
        yield_now().await;
        done += 1;
    }
    done
}

async fn keep_timing_out(times: u64) -> u64 {
    let mut in_time = 0;
    for _ in 0..times {
        in_time += time::timeout(Duration::from_secs(10), yield_now()).await.is_ok() as u64;
    }
    in_time
}

/// Each wake-up carries the channel for the next.
struct Ball(oneshot::Sender<Ball>);

async fn return_balls(mut incoming: oneshot::Receiver<Ball>, times: u64) -> u64 {
    let mut woken = 0;
    while woken < times {
        let Ball(reply) = incoming.await.unwrap();
        woken += 1;
        let (sender, receiver) = oneshot::channel();
        incoming = receiver;
        let _ = reply.send(Ball(sender)); // Nobody waits for the last.
    }
    woken
}

async fn ping_pong(rounds: u64) -> u64 {
    let (to_first, first) = oneshot::channel();
    let (to_second, second) = oneshot::channel();
    let partner = spawn(return_balls(second, rounds));
    assert!(to_first.send(Ball(to_second)).is_ok());
    return_balls(first, rounds).await + partner.await.unwrap()
}

static ASLEEP: AtomicU64 = AtomicU64::new(0);

async fn start_sleepers(count: u64, handles: &mut Vec<JoinHandle<()>>) {
    ASLEEP.store(0, Ordering::Relaxed);
    handles.extend((0..count).map(|_| {
        spawn(async {
            ASLEEP.fetch_add(1, Ordering::Relaxed);
            time::sleep(Duration::from_secs(3600)).await
        })
    }));
    while ASLEEP.load(Ordering::Relaxed) < count {
        yield_now().await;
    }
}

async fn cancel_all(handles: &mut Vec<JoinHandle<()>>) -> u64 {
    handles.iter().for_each(JoinHandle::abort);
    let mut cancelled = 0;
    for handle in handles.drain(..) {
        cancelled += handle.await.unwrap_err().is_cancelled() as u64;
    }
    cancelled
}

async fn cancel(rounds: u64, tasks: u64) -> u64 {
    let mut handles = Vec::new();
    let mut cancelled = 0;
    for _ in 0..rounds {
        start_sleepers(tasks, &mut handles).await;
        cancelled += cancel_all(&mut handles).await;
    }
    cancelled
}

async fn queue(rounds: u64, items: u64) -> u64 {
    let (sender, mut receiver) = mpsc::channel(QUEUE_CAPACITY);
    for _ in 0..PRODUCERS {
        let sender = sender.clone();
        spawn(async move {
            for _ in 0..rounds {
                for item in 0..items / PRODUCERS {
                    sender.send(item).await.unwrap();
                }
            }
        });
    }
    drop(sender);
    let mut sum = 0;
    while let Some(item) = receiver.recv().await {
        sum += item;
    }
    sum
}

async fn socket_ping_pong(rounds: u64) -> u64 {
    let (mut near, mut far) = UnixStream::pair().unwrap();
    spawn(async move {
        let mut message = [0; MESSAGE_BYTES];
        while far.read_exact(&mut message).await.is_ok() {
            far.write_all(&message).await.unwrap();
        }
    });
    let mut reply = [0; MESSAGE_BYTES];
    let mut echoed = 0;
    for i in 0..rounds {
        let message = [i as u8; MESSAGE_BYTES];
        near.write_all(&message).await.unwrap();
        near.read_exact(&mut reply).await.unwrap();
        echoed += (reply == message) as u64;
    }
    echoed
}

fn wake(runtime: &Runtime, count: u64) -> Sample {
    let time_to_start = |_| {
        std::thread::sleep(Duration::from_millis(2));
        let (started, delay) = std::sync::mpsc::sync_channel(1);
        let start = Instant::now();
        runtime.spawn(async move { started.send(start.elapsed()) });
        delay.recv().unwrap()
    };
    let mut delays: Vec<_> = (0..=count).map(time_to_start).skip(1).collect();
    delays.sort();
    let quantile = |fraction: f64| {
        let rank = fraction * (delays.len() - 1) as f64;
        let (low, high) = (delays[rank as usize], delays[rank.ceil() as usize]);
        (low + (high - low).mul_f64(rank.fract())).as_nanos() as f64
    };
    (quantile(0.5), delays.len() as u64, quantile(0.99))
}

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status.split_whitespace().skip_while(|word| *word != "VmRSS:");
    1024.0 * words.nth(1).unwrap().parse::<f64>().unwrap()
}

async fn memory(tasks: u64) -> Sample {
    let mut handles = Vec::with_capacity(tasks as usize);
    let before = resident_bytes();
    start_sleepers(tasks, &mut handles).await;
    (resident_bytes() - before, cancel_all(&mut handles).await, 0.0)
}

/// Left alone, glibc returns each round's tasks to the kernel, and `cancel` mostly times page faults.
fn keep_freed_memory() {
    const M_TOP_PAD: i32 = -2;
    extern "C" {
        fn mallopt(parameter: i32, value: i32) -> i32;
    }
    // SAFETY: it takes plain integers, and no other thread runs yet.
    unsafe { mallopt(M_TOP_PAD, 16 << 20) };
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.is_empty() {
        println!("spawn_join yield ping_pong timeout cancel queue socket_ping_pong wake memory");
        return;
    }
    let [workers, rounds, size] = [1, 2, 3].map(|i| arguments[i].parse::<u64>().unwrap());
    keep_freed_memory();
    let mut builder = Builder::new_multi_thread();
    // A driver slows every workload down, so each has only the one that it needs.
    match arguments[0].as_str() {
        "timeout" | "cancel" | "memory" => builder.enable_time(),
        "socket_ping_pong" => builder.enable_io(),
        _ => &mut builder,
    };
    let runtime = &builder.worker_threads(workers as usize).build().unwrap();
    let (cost, checksum, tail) = match arguments[0].as_str() {
        "spawn_join" => timed(runtime, spawn_join(rounds, size)),
        "yield" => timed(runtime, sum_of_tasks(size, move |_| keep_yielding(rounds))),
        "ping_pong" => timed(runtime, ping_pong(rounds)),
        "timeout" => timed(runtime, sum_of_tasks(size, move |_| keep_timing_out(rounds))),
        "cancel" => timed(runtime, cancel(rounds, size)),
        "queue" => timed(runtime, queue(rounds, size)),
        "socket_ping_pong" => timed(runtime, socket_ping_pong(rounds)),
        "wake" => wake(runtime, size),
        "memory" => runtime.block_on(runtime.spawn(memory(size))).unwrap(),
        other => panic!("no workload {other}"),
    };
    println!("{cost} {checksum} {tail}");
}
