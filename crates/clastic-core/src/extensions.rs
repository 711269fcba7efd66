//! State that other modules and layers keep inside a context or queue, one value per type.

use std::any::Any;
use std::sync::Arc;

use crate::lock::Mutex;

#[derive(Default)]
pub(crate) struct Extensions(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Extensions {
    pub(crate) fn get<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut values = self.0.lock();
        if let Some(found) = values
            .iter()
            .find(|value| value.is::<T>())
            .and_then(|value| value.clone().downcast().ok())
        {
            return found;
        }
        let value = Arc::<T>::default();
        values.push(value.clone());
        value
    }

    pub(crate) fn clear(&self) {
        let values = std::mem::take(&mut *self.0.lock());
        drop(values);
    }
}
