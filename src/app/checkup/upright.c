#include "app/checkup/upright.h"

struct _UlpUpright {
    GtkWidget parent_instance;
    GtkWidget *child;
};

G_DEFINE_FINAL_TYPE(UlpUpright, ulp_upright, GTK_TYPE_WIDGET)

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline, int *natural_baseline)
{
    const bool across = orientation == GTK_ORIENTATION_HORIZONTAL;
    gtk_widget_measure(ULP_UPRIGHT(widget)->child,
                       across ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL, -1, NULL,
                       natural, NULL, NULL);
    *minimum = *natural;
    *minimum_baseline = *natural_baseline = -1;
}

static void allocate(GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED)
{
    GskTransform *turn = gsk_transform_translate(NULL, &GRAPHENE_POINT_INIT(0, (float)height));
    gtk_widget_allocate(ULP_UPRIGHT(widget)->child, height, width, -1,
                        gsk_transform_rotate(turn, -90));
}

static void dispose(GObject *object)
{
    g_clear_pointer(&ULP_UPRIGHT(object)->child, gtk_widget_unparent);
    G_OBJECT_CLASS(ulp_upright_parent_class)->dispose(object);
}

static void ulp_upright_class_init(UlpUprightClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    GTK_WIDGET_CLASS(class)->measure = measure;
    GTK_WIDGET_CLASS(class)->size_allocate = allocate;
}

static void ulp_upright_init(UlpUpright *self G_GNUC_UNUSED)
{
}

GtkWidget *ulp_upright_new(GtkWidget *child)
{
    UlpUpright *self = g_object_new(ULP_TYPE_UPRIGHT, NULL);
    self->child = child;
    gtk_widget_set_parent(child, GTK_WIDGET(self));
    return GTK_WIDGET(self);
}
