//! A network that leads to the model's address and nowhere else.
//!
//! The agent gets a network of its own, in which the model's name stands for the loopback address. A relay listens
//! there, outside the agent's sandbox, and hands each connection over a Unix socket to the engine, which makes the real
//! one. TLS goes from end to end.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::config::UsageError;
use crate::process::Sandbox;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    host: String,
    port: u16,
}

impl Address {
    pub fn of(url: &str) -> Result<Self> {
        let url = url::Url::parse(url).map_err(|error| UsageError(format!("`base_url` is no address: {error}")))?;
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        if host.parse::<IpAddr>().is_ok_and(|ip| !ip.is_loopback()) {
            bail!(UsageError(format!(
                "`agent_network = \"model\"` cannot lead to the number {host}. \
                 Give the server's name in `base_url`, or forward a local port to it"
            )));
        }
        Ok(Self { host, port: url.port_or_known_default().context("`base_url` has no port")? })
    }

    fn inside(&self) -> SocketAddr {
        SocketAddr::new(self.host.parse().unwrap_or(IpAddr::V4(Ipv4Addr::LOCALHOST)), self.port)
    }
}

/// The engine's end. It takes connections until it is dropped.
pub struct Gateway {
    address: Address,
    /// Not in the cache, since a socket's path must be short.
    dir: TempDir,
    is_closed: Arc<AtomicBool>,
}

impl Gateway {
    pub fn open(address: &Address) -> Result<Self> {
        let gateway = Self { address: address.clone(), dir: tempfile::tempdir()?, is_closed: Arc::default() };
        fs::write(gateway.hosts(), format!("127.0.0.1 localhost {}\n", address.host))?;
        let listener = UnixListener::bind(gateway.socket()).context("cannot open the agent's way to its model")?;

        let is_closed = Arc::clone(&gateway.is_closed);
        let Address { host, port } = address.clone();
        thread::spawn(move || {
            for inner in listener.incoming().flatten().take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                let host = host.clone();
                thread::spawn(move || join(&TcpStream::connect((host, port))?, &inner));
            }
        });
        Ok(gateway)
    }

    /// The file that the agent gets as `/etc/hosts`.
    pub fn hosts(&self) -> PathBuf {
        self.dir.path().join("hosts")
    }

    /// What goes before the sandbox's command. The relay is root of the new network, so that it may take port 443.
    pub fn relay_command(&self) -> Result<Vec<OsString>> {
        let options = "--unshare-user --uid 0 --gid 0 --cap-add ALL --unshare-net --dev-bind / / --die-with-parent --";
        let mut words = vec![Sandbox::program().into()];
        words.extend(options.split(' ').map(OsString::from));
        words.extend([
            env::current_exe()?.into(),
            "debug".into(),
            "relay".into(),
            self.address.inside().to_string().into(),
        ]);
        words.extend([self.socket().into(), "--".into()]);
        Ok(words)
    }

    fn socket(&self) -> PathBuf {
        self.dir.path().join("model")
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for the next connection.
        let _ = UnixStream::connect(self.socket());
    }
}

/// The other end: runs `command`, and meanwhile passes each connection to `address` on to `socket`.
pub fn relay(address: SocketAddr, socket: &Path, command: &mut Command) -> Result<ExitStatus> {
    let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address} for the agent"))?;
    let socket = socket.to_owned();
    thread::spawn(move || {
        for agent in listener.incoming().flatten() {
            let socket = socket.clone();
            thread::spawn(move || join(&agent, &UnixStream::connect(socket)?));
        }
    });
    command.status().context("cannot start the agent's sandbox")
}

/// Copies in both directions, until both have ended.
fn join(tcp: &TcpStream, unix: &UnixStream) -> io::Result<()> {
    tcp.set_nodelay(true)?;
    thread::scope(|scope| {
        scope.spawn(|| pass_on(tcp, unix, || unix.shutdown(Shutdown::Write)));
        pass_on(unix, tcp, || tcp.shutdown(Shutdown::Write))
    })
}

fn pass_on(mut from: impl Read, mut to: impl Write, end: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let copied = io::copy(&mut from, &mut to);
    end().and(copied.map(drop))
}
