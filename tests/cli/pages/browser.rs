//! Headless Chromium, driven by the mouse and the keyboard through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::space::{Space, have};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The pipe is the descriptors 3 and 4. No name resolves, so the browser's own services reach nothing.
const LAUNCH: &str = "exec chromium --headless --remote-debugging-pipe --no-sandbox --disable-gpu --no-first-run \
    --disable-background-networking --disable-component-update --disable-extensions --disable-dev-shm-usage \
    --host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server --user-data-dir=\"$HOME/chromium\" \
    about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1";

/// A place in the window.
pub type Point = (f64, f64);

/// A tab of 1280 by 720. An exception in the page, an error on its console or a request that it makes fails the test.
pub struct Browser<'a> {
    space: &'a Space,
    process: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    session: Value,
    sent: u64,
    /// Browsers are large, so there is one at a time.
    _turn: MutexGuard<'static, ()>,
}

impl<'a> Browser<'a> {
    /// Opens a file of the project, unless Chromium is missing.
    pub fn open(space: &'a Space, file: &str) -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = have("chromium").then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))?;
        let mut process = space.command("bash").args(["-c", LAUNCH]).process_group(0).spawn().unwrap();
        let commands = process.stdin.take().unwrap();
        let replies = process.stdout.take().unwrap();
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let replies = BufReader::new(replies).split(0).map_while(Result::ok);
            replies.map_while(|reply| serde_json::from_slice(&reply).ok()).try_for_each(|reply| sender.send(reply))
        });
        let mut browser = Self { space, process, commands, messages, session: Value::Null, sent: 0, _turn: turn };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attach = json!({ "targetId": tab, "flatten": true });
        browser.session = browser.call("Target.attachToTarget", attach)["sessionId"].take();
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let window = json!({ "width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false });
        browser.call("Emulation.setDeviceMetricsOverride", window);
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser.visit(file);
        Some(browser)
    }

    /// Goes to another file, and waits for it to have a `main` element.
    pub fn visit(&mut self, file: &str) {
        let url = format!("file://{}", self.space.file(file).display());
        self.load("Page.navigate", json!({ "url": url }));
    }

    pub fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    /// Goes to an address that differs from the present one only after its `#`, which loads nothing.
    pub fn paste_address(&mut self, url: &str) {
        self.eval("window.hasMoved = false; addEventListener('hashchange', () => (hasMoved = true))");
        self.call("Page.navigate", json!({ "url": url }));
        self.until("hasMoved");
        self.settle();
    }

    fn load(&mut self, method: &str, parameters: Value) {
        self.eval("window.isOld = true");
        self.call(method, parameters);
        self.until("!window.isOld && !!document.querySelector('main')");
        self.settle();
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.sent += 1;
        let mut command = json!({ "id": self.sent, "method": method, "params": parameters });
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("an answer from Chromium");
            let event = &message["params"];
            let is_local = |url: &str| ["file:", "data:", "blob:"].iter().any(|scheme| url.starts_with(scheme));
            let is_bad = message["method"] == "Runtime.exceptionThrown"
                || event["entry"]["level"] == "error"
                || event["request"]["url"].as_str().is_some_and(|url| !is_local(url));
            assert!(!is_bad, "the page went wrong: {event:#}");
            if message["id"] == self.sent {
                return if message["error"].is_null() { Ok(message["result"].take()) } else { Err(message) };
            }
        }
    }

    /// The value of an expression. A promise is awaited.
    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let parameters = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", parameters);
        assert!(answer["exceptionDetails"].is_null(), "{script}: {:#}", answer["exceptionDetails"]);
        answer["result"]["value"].take()
    }

    /// Waits for an expression to be true.
    #[track_caller]
    pub fn until(&mut self, condition: &str) {
        let start = Instant::now();
        let parameters = json!({ "expression": condition, "returnByValue": true });
        // While a page is being replaced, there is nothing to evaluate in.
        while !self.try_call("Runtime.evaluate", parameters.clone()).is_ok_and(|it| it["result"]["value"] == true) {
            assert!(start.elapsed() < PATIENCE, "never true: {condition}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits for what the last input changed to be drawn.
    fn settle(&mut self) {
        self.eval("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    }

    /// The text of each element that a selector matches, or the value of a field.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!(
            "[...document.querySelectorAll({})].map((it) => \
             it.matches('input, select') ? it.value : it.textContent)",
            json!(selector)
        );
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).into_iter().next().unwrap_or_else(|| panic!("there is no {selector}"))
    }

    /// A place in the first element that matches and holds `text`, as parts of its width and height.
    #[track_caller]
    pub fn point(&mut self, selector: &str, text: &str, (across, down): Point) -> Point {
        let selector = json!(selector);
        let text = json!(text);
        let script = format!(
            "{{ const all = [...document.querySelectorAll({selector})];
                const box = all.find((it) => it.textContent.includes({text})).getBoundingClientRect();
                [box.x + box.width * {across}, box.y + box.height * {down}] }}"
        );
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    /// Whether the start of the first element that matches is neither scrolled away nor covered.
    pub fn is_in_sight(&mut self, selector: &str) -> bool {
        let (x, y) = self.point(selector, "", (0.0, 0.0));
        let script = format!("!!document.elementFromPoint({x} + 8, {y} + 8)?.closest({})", json!(selector));
        self.eval(&script) == true
    }

    /// Clicks the first element that matches and holds `text`.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let point = self.point(selector, text, (0.5, 0.5));
        self.click_at(point, "");
    }

    /// `held` names keys, as `Shift+` does.
    pub fn click_at(&mut self, point: Point, held: &str) {
        self.mouse(&[("mouseMoved", point), ("mousePressed", point), ("mouseReleased", point)], held);
    }

    pub fn drag(&mut self, from: Point, to: Point) {
        self.mouse(&[("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)], "");
    }

    fn mouse(&mut self, events: &[(&str, Point)], held: &str) {
        for (kind, (x, y)) in events {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "modifiers": modifiers(held) });
            self.call("Input.dispatchMouseEvent", event);
        }
        self.settle();
    }

    pub fn wheel(&mut self, (x, y): Point, down: f64, held: &str) {
        let event =
            json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": down, "modifiers": modifiers(held) });
        self.call("Input.dispatchMouseEvent", event);
        self.settle();
    }

    /// Presses keys in turn, such as `/ Shift+Enter ArrowDown Space`.
    pub fn press(&mut self, keys: &str) {
        for chord in keys.split(' ') {
            let (held, key) = chord.split_at(chord[..chord.len() - 1].rfind('+').map_or(0, |plus| plus + 1));
            let (key, code, text) = match key {
                "Enter" => (key, 13, "\r"),
                "Tab" => (key, 9, ""),
                "Escape" => (key, 27, ""),
                "Space" => (" ", 32, " "),
                _ => (key, 0, if key.len() == 1 && held.is_empty() { key } else { "" }),
            };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({
                    "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers(held),
                });
                self.call("Input.dispatchKeyEvent", event);
            }
        }
        self.settle();
    }

    /// Types into the field that has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
        self.settle();
    }

    /// Saves `NAME.png` in the folder that `SCREENSHOTS` names, if it is set.
    pub fn screenshot(&mut self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENSHOTS") else { return };
        let picture = self.call("Page.captureScreenshot", json!({}));
        let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, picture["data"].as_str().unwrap());
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.png")), bytes.unwrap()).unwrap();
    }
}

fn modifiers(held: &str) -> u8 {
    [("Alt", 1), ("Ctrl", 2), ("Shift", 8)].iter().filter(|(key, _)| held.contains(key)).map(|(_, bit)| bit).sum()
}

impl Drop for Browser<'_> {
    fn drop(&mut self) {
        // Its own processes are in its group.
        let stop = format!("kill -KILL -- -{}", self.process.id());
        self.space.command("bash").args(["-c", &stop]).status().ok();
        self.process.wait().ok();
    }
}
