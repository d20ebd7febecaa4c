//! The real binary in a pseudo-terminal, whose screen is read through a terminal emulator.

#![allow(dead_code, reason = "the tests and the benchmark each use their own part of this")]

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

const PATIENCE: Duration = Duration::from_secs(300);

struct Link {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    chunks: Receiver<Vec<u8>>,
}

pub struct Pty {
    /// `None` after a hang-up.
    link: Option<Link>,
    child: Box<dyn Child + Send + Sync>,
    parser: vt100::Parser,
    /// All that the program wrote.
    pub output: Vec<u8>,
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).unwrap()
}

impl Pty {
    /// On a terminal with true colour and UTF-8, unless the command's own environment says otherwise.
    pub fn start(command: &Command, cols: u16, rows: u16) -> Self {
        let pair = portable_pty::native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        for name in ["NO_COLOR", "COLORFGBG", "VISUAL", "PATCHDECK_THEME", "PATCHDECK_REVIEWER"] {
            builder.env_remove(name);
        }
        for (name, value) in [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("LC_ALL", "C.UTF-8")] {
            builder.env(name, value);
        }
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap_or_default()));
        let child = pair.slave.spawn_command(builder).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, chunks) = mpsc::channel();
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        let link = Some(Link { keyboard: pair.master.take_writer().unwrap(), master: pair.master, chunks });
        Self { link, child, parser: vt100::Parser::new(cells(rows), cells(cols), 0), output: Vec::new() }
    }

    pub fn id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    pub fn press(&mut self, keys: &str) {
        self.link.as_mut().unwrap().keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.parser.set_size(cells(rows), cells(cols));
        self.link.as_ref().unwrap().master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    /// Takes in what is written within `wait`, returning as soon as anything is. Says whether anything was.
    pub fn read(&mut self, wait: Duration) -> bool {
        let Some(link) = &self.link else {
            std::thread::sleep(wait);
            return false;
        };
        let before = self.output.len();
        self.output.extend(link.chunks.recv_timeout(wait).into_iter().chain(link.chunks.try_iter()).flatten());
        self.parser.process(&self.output[before..]);
        self.output.len() > before
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(began.elapsed() < PATIENCE, "waited in vain for {what}; the screen is\n{}", self.text());
            self.read(Duration::from_millis(20));
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |pty| pty.text().contains(text));
    }

    /// Closes the terminal under the program, as a dropped connection does.
    pub fn hang_up(&mut self) {
        let Link { master, chunks, .. } = self.link.take().unwrap();
        drop(chunks);
        // The reading thread lets go of the terminal at the next output, which a resize brings about.
        master.resize(PtySize { rows: 30, cols: 90, ..PtySize::default() }).unwrap();
    }

    /// Waits until the program has ended, and all that it wrote is read.
    pub fn exit_code(&mut self) -> u32 {
        self.wait_until("the program to end", |pty| pty.child.try_wait().unwrap().is_some());
        while self.read(Duration::from_millis(500)) {}
        self.child.wait().unwrap().exit_code()
    }

    /// Whether the terminal is as a shell needs it.
    pub fn is_restored(&self) -> bool {
        let modes = format!("{:?}", self.link.as_ref().unwrap().master.get_termios().unwrap().local_flags);
        let screen = self.screen();
        modes.contains("ICANON")
            && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste())
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
