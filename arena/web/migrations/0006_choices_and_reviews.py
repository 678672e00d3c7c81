from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("web", "0005_table"),)

    operations = (
        migrations.AddField("version", "is_passed_over", models.BooleanField(default=False)),
        migrations.AddField("version", "is_from_chart", models.BooleanField(default=False)),
        migrations.AddField("siterun", "reviews", models.TextField(blank=True)),
    )
