from tagtalk.analyst.errands.errand import Errand

ERRAND = Errand(plan=lambda asking: None)
