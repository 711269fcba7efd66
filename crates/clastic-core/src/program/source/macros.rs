//! What is known of the macros at a point in the source.
//!
//! A condition may test a macro that only the driver knows. Its branch is then a *scope* that may or may not
//! be compiled: what the scope defines is certain inside it, and only possible after it.

use std::collections::HashMap;

/// One `#define` or `#undef`.
pub(super) struct Change {
    /// Its position among the changes to the same macro.
    pub number: usize,
    scope: usize,
    effect: Effect,
}

enum Effect {
    /// The text after the macro's name.
    Define(String),
    Undefine,
    /// The macro is defined by now, by one of the earlier changes or by the driver.
    Assure,
}

impl Change {
    /// The text after the macro's name, unless this is an `#undef`.
    pub fn definition(&self) -> Option<&str> {
        match &self.effect {
            Effect::Define(text) => Some(text),
            _ => None,
        }
    }
}

struct Scope {
    id: usize,
    /// The include guards defined in it.
    guards: Vec<String>,
}

pub(super) struct Macros {
    changes: HashMap<String, Vec<Change>>,
    /// The open scopes, in ascending order of id, after the root.
    scopes: Vec<Scope>,
    scopes_made: usize,
}

impl Macros {
    pub fn new() -> Self {
        let mut macros = Self {
            changes: HashMap::new(),
            scopes: Vec::new(),
            scopes_made: 0,
        };
        macros.open_scope();
        for name in ["__OPENCL_VERSION__", "__OPENCL_C_VERSION__"] {
            macros.record(name, Effect::Assure);
        }
        macros
    }

    /// Whether the driver certainly gets to this point.
    pub fn is_reached(&self) -> bool {
        self.scopes.len() == 1
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope {
            id: self.scopes_made,
            guards: Vec::new(),
        });
        self.scopes_made += 1;
    }

    pub fn close_scope(&mut self) {
        self.scopes.pop();
    }

    /// Closes the scope of an include guard. Its text was compiled either now or earlier, so the guards in
    /// it are defined in both cases. Without that, headers that share headers would multiply.
    pub fn close_guard_scope(&mut self) {
        let mut guards = std::mem::take(&mut self.innermost().guards);
        guards.retain(|guard| self.is_defined(guard) == Some(true));
        self.close_scope();
        for guard in guards {
            self.record(&guard, Effect::Assure);
            self.note_guard(&guard);
        }
    }

    pub fn note_guard(&mut self, name: &str) {
        self.innermost().guards.push(name.to_owned());
    }

    /// Records a `#define` and returns its [`Change::number`].
    pub fn define(&mut self, name: &str, definition: &str) -> usize {
        self.record(name, Effect::Define(definition.to_owned()))
    }

    /// Records an `#undef` and returns its [`Change::number`].
    pub fn undefine(&mut self, name: &str) -> usize {
        self.record(name, Effect::Undefine)
    }

    /// `None` if that depends on the driver.
    pub fn is_defined(&self, name: &str) -> Option<bool> {
        let mut verdict = None;
        for change in self.history(name) {
            let defined = !matches!(change.effect, Effect::Undefine);
            if *verdict.get_or_insert(defined) != defined {
                return None;
            }
            if self.is_certain(change) {
                return verdict;
            }
        }
        None
    }

    /// Like [`Self::is_defined`], given that no driver defines an include guard.
    pub fn is_guard_defined(&self, name: &str) -> Option<bool> {
        match self.history(name).next() {
            None => Some(false),
            Some(_) => self.is_defined(name),
        }
    }

    /// The changes that may be in force, latest first, and whether one of them must be.
    pub fn candidates(&self, name: &str) -> (Vec<&Change>, bool) {
        let mut candidates = Vec::new();
        for change in self.history(name) {
            if !matches!(change.effect, Effect::Assure) {
                candidates.push(change);
                if self.is_certain(change) {
                    return (candidates, true);
                }
            }
        }
        (candidates, false)
    }

    fn history(&self, name: &str) -> impl Iterator<Item = &Change> {
        self.changes.get(name).into_iter().flatten().rev()
    }

    fn is_certain(&self, change: &Change) -> bool {
        self.scopes
            .binary_search_by_key(&change.scope, |scope| scope.id)
            .is_ok()
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the root scope stays open")
    }

    fn record(&mut self, name: &str, effect: Effect) -> usize {
        let scope = self.innermost().id;
        let changes = self.changes.entry(name.to_owned()).or_default();
        let number = changes.len() + 1;
        changes.push(Change {
            number,
            scope,
            effect,
        });
        number
    }
}
