# The viewer is written as modules and shipped as one page. The modules then share one scope, so
# their top-level names must differ; main.js, which starts the page, comes last.
VIEWER_SCRIPTS := $(filter-out %/main.js,$(sort $(wildcard share/viewer/*.js))) share/viewer/main.js

ALL += $(B)/share/taut/viewer.html
$(B)/share/taut/viewer.html: share/viewer/page.html share/viewer/page.css $(VIEWER_SCRIPTS)
	@mkdir -p $(@D) $(B)/generated
	sed -e '/^import .*;$$/d' -e '/^import /,/;$$/d' -e 's/^export //' $(VIEWER_SCRIPTS) \
		>$(B)/generated/viewer.js
	sed -e '/@STYLE@/{r share/viewer/page.css' -e 'd;}' \
		-e '/@SCRIPT@/{r $(B)/generated/viewer.js' -e 'd;}' $< >$@
